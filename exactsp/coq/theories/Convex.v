(* A convex loss as data: weighted atoms of affine forms. *)

From Coq Require Import Arith Lia List Lra QArith Qreals Reals.
Require Import Sums Meaning Verdicts.
Import ListNotations.
Local Open Scope R_scope.

(** * Affine forms, whose constants may hold logarithms *)

Inductive key := One | Log (n : positive) | Var (i : nat).
Definition form := list (key * Q).

Definition worth (x : nat -> R) (k : key) :=
  match k with One => 1 | Log n => ln (IZR (Zpos n)) | Var i => x i end.
Definition value (x : nat -> R) (f : form) := sum (fun e => Q2R (snd e) * worth x (fst e)) f.

Definition compare_keys (a b : key) : comparison :=
  match a, b with
  | One, One => Eq | One, _ => Lt | _, One => Gt
  | Log m, Log n => Pos.compare m n | Log _, _ => Lt | _, Log _ => Gt
  | Var i, Var j => Nat.compare i j
  end.

Lemma same_key a b : compare_keys a b = Eq -> a = b.
Proof.
  destruct a, b; cbn; intros H; try easy; f_equal; auto using Pos.compare_eq, Nat.compare_eq.
Qed.

Definition scale (c : Q) (f : form) : form := map (fun e => (fst e, Qred (c * snd e))) f.

(* Like terms are collected, and dropped if they cancel, where both lists are in order of key. *)
Fixpoint add (f : form) : form -> form :=
  match f with
  | [] => fun g => g
  | (a, c) :: f' => fix add_to (g : form) :=
      match g with
      | [] => f
      | (b, d) :: g' =>
          match compare_keys a b with
          | Lt => (a, c) :: add f' g
          | Gt => (b, d) :: add_to g'
          | Eq => if Qeq_bool (c + d) 0 then add f' g' else (a, Qred (c + d)) :: add f' g'
          end
      end
  end.

Definition combination (summands : list (Q * form)) : form :=
  fold_right
    (fun s total => if Qeq_bool (fst s) 0 then total else add (scale (fst s) (snd s)) total)
    [] summands.
Definition minus (f g : form) := add f (scale (-1) g).
Definition number (c : Q) : form := if Qeq_bool c 0 then [] else [(One, c)].

Lemma Q2R_red c : Q2R (Qred c) = Q2R c.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_null c : Qeq_bool c 0 = true -> Q2R c = 0.
Proof. intros ->%Qeq_bool_eq%Qeq_eqR. lra. Qed.

Lemma value_nil x : value x [] = 0.
Proof. reflexivity. Qed.

Lemma value_cons x k c f : value x ((k, c) :: f) = Q2R c * worth x k + value x f.
Proof. reflexivity. Qed.

Lemma value_scale x c f : value x (scale c f) = Q2R c * value x f.
Proof.
  induction f as [| [k d] f IH]; [cbn; lra |]. unfold scale in *. cbn [map fst snd].
  rewrite !value_cons, IH, Q2R_red, Q2R_mult. ring.
Qed.

Lemma value_add x f : forall g, value x (add f g) = value x f + value x g.
Proof.
  induction f as [| [a c] f IHf]; intros g; [cbn [add]; rewrite value_nil; lra |].
  induction g as [| [b d] g IHg]; [cbn [add]; rewrite value_nil; lra |].
  cbn [add] in *. destruct (compare_keys a b) eqn:Order.
  - apply same_key in Order as ->. destruct (Qeq_bool (c + d) 0) eqn:Cancels.
    + apply Q2R_null in Cancels. rewrite Q2R_plus in Cancels. rewrite IHf, !value_cons.
      replace (Q2R d) with (- Q2R c) by lra. ring.
    + rewrite !value_cons, IHf, Q2R_red, Q2R_plus. ring.
  - rewrite value_cons, IHf, !value_cons. ring.
  - rewrite value_cons, IHg, !value_cons. ring.
Qed.

Lemma value_combination x summands :
  value x (combination summands) = sum (fun s => Q2R (fst s) * value x (snd s)) summands.
Proof.
  induction summands as [| [c f] summands IH]; [easy |]. rewrite sum_cons, <- IH.
  unfold combination. cbn [fold_right fst snd]. destruct (Qeq_bool c 0) eqn:Null.
  - rewrite (Q2R_null _ Null). lra.
  - now rewrite value_add, value_scale.
Qed.

Lemma value_minus x f g : value x (minus f g) = value x f - value x g.
Proof. unfold minus. rewrite value_add, value_scale. lra. Qed.

Lemma value_number x c : value x (number c) = Q2R c.
Proof.
  unfold number. destruct (Qeq_bool c 0) eqn:Null; [now rewrite (Q2R_null _ Null) |].
  rewrite value_cons, value_nil. cbn [worth]. lra.
Qed.

(** * Atoms and losses. A constraint is a term that adds nothing, and narrows the domain. *)

Inductive atom := LogSumExp | Maximum | Exp | Square | SquaredHinge | NonPositive | Zero.
Definition term := (atom * list form)%type.

Definition atom_value (a : atom) (ts : list R) :=
  match a with
  | LogSumExp => log_sum_exp ts
  | Maximum => maximum ts
  | Exp => exp (maximum ts)
  | Square => entry ts 0 ^ 2
  | SquaredHinge => maximum (0 :: ts) ^ 2
  | NonPositive | Zero => 0
  end.

Definition atom_allows (a : atom) (ts : list R) :=
  match a with
  | NonPositive => Forall (fun t => t <= 0) ts
  | Zero => Forall (fun t => t = 0) ts
  | _ => True
  end.

Definition options_at (w : nat -> R) (t : term) := map (value w) (snd t).
Definition term_value w (t : term) := atom_value (fst t) (options_at w t).
Definition term_allows w (t : term) := atom_allows (fst t) (options_at w t).

(* The weights of some terms, by their numbers, and an affine rest. *)
Definition gold := (list (nat * Q) * form)%type.

Record convex := {
  terms : list term;
  golds : list gold;        (* the loss for each truth *)
  link : list (list form);  (* the options of each softmax that the scores read, if they read any *)
  scores : list form;       (* in the unknowns, or in the probabilities of the link, in order *)
  costs : list (list Q)
}.

Section Data.
  Variable C : convex.

  Definition term_at (k : nat) : term := nth k (terms C) (Zero, []).
  Definition gold_at (y : nat) : gold := nth y (golds C) ([], []).
  Definition score_at (z : nat) : form := nth z (scores C) [].
  Definition cost_at (y z : nat) : Q := nth z (nth y (costs C) []) 0%Q.

  Definition gold_value w (g : gold) :=
    sum (fun e => Q2R (snd e) * term_value w (term_at (fst e))) (fst g) + value w (snd g).

  Definition probabilities (softmaxes : list (list R)) :=
    flat_map (fun ts => map (softmax ts) ts) softmaxes.
  Definition read (w : nat -> R) : nat -> R :=
    match link C with [] => w | _ => entry (probabilities (map (map (value w)) (link C))) end.

  Definition problem_of := {|
    truths := length (golds C);
    outputs := length (scores C);
    domain w := Forall (term_allows w) (terms C);
    loss w y := gold_value w (gold_at y);
    score w z := value (read w) (score_at z);
    cost y z := Q2R (cost_at y z)
  |}.
End Data.
