(* Linear facts, and the signs of their sums and products. *)

From Coq Require Import Bool List Lra NArith Psatz QArith Qreals Reals.
Require Import Sums Numbers Convex Duality.
Import ListNotations.
Local Open Scope R_scope.

(* What is not well formed has the sign `Unknown`, from which nothing follows. *)
Inductive sign := AtLeast | Above | Equal | Unknown.
Definition has (s : sign) (v : R) :=
  match s with AtLeast => 0 <= v | Above => 0 < v | Equal => v = 0 | Unknown => True end.

Definition sign_of (c : Q) := if less 0 c then Above else if Qeq_bool c 0 then Equal else Unknown.
Definition times (a b : sign) :=
  match a, b with
  | Equal, _ | _, Equal => Equal
  | Unknown, _ | _, Unknown => Unknown
  | Above, Above => Above
  | _, _ => AtLeast
  end.
Definition plus (a b : sign) :=
  match a, b with
  | Unknown, _ | _, Unknown => Unknown
  | Above, _ | _, Above => Above
  | Equal, Equal => Equal
  | _, _ => AtLeast
  end.
Definition implies (a b : sign) :=
  match a, b with
  | Above, Above | Equal, Equal | (AtLeast | Above | Equal), AtLeast => true
  | _, _ => false
  end.
Definition sign_of_sum {A} (s : A -> sign) := fold_right (fun a => plus (s a)) Equal.

Lemma has_sign_of c : has (sign_of c) (Q2R c).
Proof.
  unfold sign_of. destruct (less 0 c) eqn:H; [apply less_R in H; cbn; lra |].
  destruct (Qeq_bool c 0) eqn:Null; [now apply Q2R_null | easy].
Qed.

Lemma has_times a b u v : has a u -> has b v -> has (times a b) (u * v).
Proof. destruct a, b; cbn; intros; try easy; nra. Qed.

Lemma has_plus a b u v : has a u -> has b v -> has (plus a b) (u + v).
Proof. destruct a, b; cbn; intros; try easy; lra. Qed.

Lemma has_implied a b v : implies a b = true -> has a v -> has b v.
Proof. destruct a, b; cbn; intros; try easy; lra. Qed.

Lemma has_sum {A} (s : A -> sign) f l : (forall a, has (s a) (f a)) ->
  has (sign_of_sum s l) (sum f l).
Proof. intros H. induction l; [easy | now apply has_plus]. Qed.

Definition fact := (sign * form)%type.
Definition holds x (f : fact) := has (fst f) (value x (snd f)).
Definition numbered {A} (facts : list (sign * list A)) (i : N) :=
  nth (N.to_nat i) facts (Unknown, []).

Lemma numbered_holds {A} (meaning : list A -> R) facts i :
  let holds f := has (fst f) (meaning (snd f)) in Forall holds facts -> holds (numbered facts i).
Proof.
  intros ? H. unfold numbered. rewrite Forall_forall in H.
  edestruct nth_in_or_default as [Hin | ->]; [exact (H _ Hin) | exact I].
Qed.

(* Farkas: the goal is a combination of the facts, plus a number that is not negative. *)
Definition reason := list (Q * N).
Definition follows bits (facts : list fact) (goal : fact) (because : reason) :=
  let used := combination (map (fun e => (fst e, snd (numbered facts (snd e)))) because) in
  let s := sign_of_sum (fun e => times (sign_of (fst e)) (fst (numbered facts (snd e)))) because in
  let slack := minus (snd goal) used in
  if implies (plus s AtLeast) (fst goal) then is_nonnegative bits slack
  else implies (plus s Above) (fst goal) && is_positive bits slack.

Lemma follows_sound bits x facts goal because :
  Forall (holds x) facts -> follows bits facts goal because = true -> holds x goal.
Proof.
  unfold follows, holds at 2. set (used := combination _). set (s := sign_of_sum _ _).
  intros Hfacts.
  assert (Hused : has s (value x used)).
  { unfold used. rewrite value_combination, sum_map. apply has_sum. intros e.
    apply has_times; [apply has_sign_of | now apply (numbered_holds (value x))]. }
  replace (value x (snd goal)) with (value x used + value x (minus (snd goal) used))
    by (rewrite value_minus; lra).
  destruct (implies _ _) eqn:Hs;
    [intros H%(is_nonnegative_spec _ _ x)
    | clear Hs; intros [Hs H%(is_positive_spec _ _ x)]%andb_prop];
    now apply (has_implied _ _ _ Hs), has_plus.
Qed.
