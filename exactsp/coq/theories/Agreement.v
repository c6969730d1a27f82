(* That a statement, in its own formulas, is the problem of some convex data. *)

From Coq Require Import Arith Bool Lia List Lra QArith Qreals Reals.
Require Import Sums Meaning Verdicts Convex.
Import ListNotations.
Local Open Scope R_scope.

(* Unlike `Forall`, this unfolds to a conjunction. *)
Definition every {A} (holds : A -> Prop) (l : list A) := fold_right (fun a => and (holds a)) True l.

Lemma every_Forall {A} (holds : A -> Prop) l : every holds l <-> Forall holds l.
Proof. symmetry. apply Forall_fold_right. Qed.

Definition allows (a : atom) (ts : list R) :=
  match a with
  | NonPositive => every (fun t => t <= 0) ts
  | Zero => every (fun t => t = 0) ts
  | _ => True
  end.

Lemma same_entries {A} (f g : nat -> A) n i :
  map f (seq 0 n) = map g (seq 0 n) -> (i < n)%nat -> f i = g i.
Proof. intros H Hi%in_range. exact (ext_in_map H i Hi). Qed.

Section Agreement.
  Variables (P : problem) (C : convex) (options softmaxes : (nat -> R) -> list (list R)).

  Let loss_from w (g : gold) :=
    sum (fun e => Q2R (snd e) * atom_value (fst (term_at C (fst e))) (nth (fst e) (options w) []))
      (fst g) + value w (snd g).
  Let read_from w := match link C with [] => w | _ => entry (probabilities (softmaxes w)) end.

  Lemma agreement :
    truths P = length (golds C) -> outputs P = length (scores C) ->
    (forall w, map (options_at w) (terms C) = options w) ->
    (forall w, map (map (value w)) (link C) = softmaxes w) ->
    (forall w, domain P w <->
       every (fun t => allows (fst t) (snd t)) (combine (map fst (terms C)) (options w))) ->
    (forall w, map (loss P w) (seq 0 (truths P)) =
               map (fun y => loss_from w (gold_at C y)) (seq 0 (truths P))) ->
    (forall w, map (score P w) (seq 0 (outputs P)) =
               map (fun z => value (read_from w) (score_at C z)) (seq 0 (outputs P))) ->
    (forall y z, (y < truths P)%nat -> (z < outputs P)%nat -> cost P y z = Q2R (cost_at C y z)) ->
    agree P (problem_of C).
  Proof.
    intros ? ? Hoptions Hsoftmaxes Hdomain Hloss Hscore ?.
    split; auto; cbn [problem_of domain loss score].
    - intros w. rewrite Hdomain, <- Hoptions, <- every_Forall. clear.
      induction (terms C) as [| [a ts] l IH]; [easy |]. cbn [map combine every fold_right].
      unfold every in IH. rewrite IH. unfold term_allows. cbn [fst snd].
      destruct a; cbn [allows atom_allows]; now rewrite ?every_Forall.
    - intros w y Hy. rewrite (same_entries _ _ _ y (Hloss w) Hy). unfold loss_from, gold_value.
      f_equal. apply sum_ext. intros [k ?] _. rewrite <- Hoptions.
      change (@nil R) with (options_at w (Zero, [])). now rewrite map_nth.
    - intros w z Hz. rewrite (same_entries _ _ _ z (Hscore w) Hz). unfold read_from, read.
      now rewrite Hsoftmaxes.
  Qed.
End Agreement.

(* A rational as a statement writes it, so that a table of them needs no proof. *)
Definition as_written (c : Q) :=
  match Qden c with 1%positive => IZR (Qnum c) | d => IZR (Qnum c) / IZR (Zpos d) end.

Lemma as_written_Q2R c : as_written c = Q2R c.
Proof. destruct c as [n [d | d |]]; unfold as_written, Q2R; cbn [Qnum Qden]; try easy. field. Qed.

Lemma listed_entries row i : entry (map as_written row) i = Q2R (nth i row 0%Q).
Proof. unfold entry. change 0 with (as_written 0). now rewrite map_nth, as_written_Q2R. Qed.

Lemma listed_costs table y z :
  cell (map (map as_written) table) y z = Q2R (nth z (nth y table []) 0%Q).
Proof.
  unfold cell. change (@nil R) with (map as_written []). now rewrite map_nth, listed_entries.
Qed.

Lemma zero_one_costs C n :
  forallb (fun y => forallb (fun z => Qeq_bool (cost_at C y z) (if y =? z then 0 else 1)) (seq 0 n))
    (seq 0 n) = true ->
  forall y z, (y < n)%nat -> (z < n)%nat -> (if y =? z then 0 else 1) = Q2R (cost_at C y z).
Proof.
  rewrite forallb_forall. intros H y z Hy%in_range%H Hz%in_range. rewrite forallb_forall in Hy.
  rewrite (Qeq_eqR _ _ (Qeq_bool_eq _ _ (Hy z Hz))). destruct (y =? z); lra.
Qed.

Lemma Rmax_same t : Rmax t t = t.
Proof. apply Rmax_left, Rle_refl. Qed.

Ltac unfold_data :=
  cbv -[Rplus Rminus Ropp Rmult Rinv Rdiv Rle IZR Q2R pow exp ln Rmax log_sum_exp softmax].

(* Many entries may share a long log-sum-exp, which would be read again for each. *)
Ltac name_normalisers := repeat lazymatch goal with
  | |- context [log_sum_exp (?a :: ?b :: ?c :: ?ts)] =>
      generalize (log_sum_exp (a :: b :: c :: ts)); intro
  end.

(* Two lists are equal entry by entry, as polynomials in whatever is not arithmetic. *)
Ltac each_equal :=
  unfold_data; rewrite ?Rmax_same; name_normalisers;
  repeat lazymatch goal with |- _ :: _ = _ :: _ => apply f_equal2 end;
  lazymatch goal with |- [] = [] => reflexivity | |- _ => lra end.
