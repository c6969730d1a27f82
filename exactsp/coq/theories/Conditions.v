(* Linear conditions on a distribution. Each is written by its values at the point masses. *)

From Coq Require Import Arith Bool Lia List Lra QArith Qreals Reals.
Require Import Sums Meaning Verdicts Numbers Duality Facts.
Import ListNotations.
Local Open Scope R_scope.

Definition all_below n (test : nat -> bool) := forallb test (seq 0 n).

Lemma all_below_spec n test : all_below n test = true -> forall i, (i < n)%nat -> test i = true.
Proof. unfold all_below. rewrite forallb_forall. now intros H i Hi%in_range%H. Qed.

Definition condition := (sign * list Q)%type.
Definition at_mass (row : list Q) y := nth y row 0%Q.

Section Means.
  Variable P : problem.

  Definition mean (p f : nat -> R) := sum_below (truths P) (fun y => p y * f y).
  Definition expectation p row := mean p (fun y => Q2R (at_mass row y)).
  Definition meets p (c : condition) := has (fst c) (expectation p (snd c)).
  Definition meets_one (alternatives : list (list condition)) p :=
    Exists (Forall (meets p)) alternatives.

  Definition tabulated (f : nat -> Q) := map f (seq 0 (truths P)).
  Definition mass y := tabulated (fun i => if y =? i then 1 else 0)%Q.

  Lemma mean_ext p f g : (forall y, (y < truths P)%nat -> f y = g y) -> mean p f = mean p g.
  Proof. intros H. apply sum_below_ext. now intros y ->%H. Qed.

  Lemma mean_le p f g :
    distribution P p -> (forall y, (y < truths P)%nat -> f y <= g y) -> mean p f <= mean p g.
  Proof. intros [Hp _] H. apply sum_below_le. auto using Rmult_le_compat_l. Qed.

  Lemma mean_const p c : distribution P p -> mean p (fun _ => c) = c.
  Proof. intros [_ H]. unfold mean. rewrite sum_below_sum in *. rewrite sum_scale, H. lra. Qed.

  Lemma mean_plus p f g : mean p (fun y => f y + g y) = mean p f + mean p g.
  Proof. unfold mean. rewrite !sum_below_sum, <- sum_plus. apply sum_ext. intros. ring. Qed.

  Lemma mean_minus p f g : mean p (fun y => f y - g y) = mean p f - mean p g.
  Proof. unfold mean. rewrite !sum_below_sum, <- sum_minus. apply sum_ext. intros. ring. Qed.

  Lemma mean_scale p c f : mean p (fun y => c * f y) = c * mean p f.
  Proof.
    unfold mean. rewrite Rmult_comm, !sum_below_sum, <- sum_scale. apply sum_ext. intros. ring.
  Qed.

  Lemma expectation_tabulated p f : expectation p (tabulated f) = mean p (fun y => Q2R (f y)).
  Proof.
    apply mean_ext. intros y Hy. f_equal. apply nth_error_nth, map_nth_error.
    now rewrite (nth_error_nth' _ O), seq_nth by now rewrite ?length_range.
  Qed.

  Lemma expectation_mass p y : (y < truths P)%nat -> expectation p (mass y) = p y.
  Proof.
    intros Hy%in_range. rewrite <- (sum_select p y _ (seq_NoDup _ _) Hy).
    unfold mass. rewrite expectation_tabulated. apply sum_ext. intros i _. destruct (y =? i); lra.
  Qed.

  (** * What a statement may take for given *)

  Definition majority : list (list condition) :=
    map (fun y => [(Above, tabulated (fun i => at_mass (mass y) i - (1 # 2))%Q)])
      (seq 0 (truths P)).
  Definition full_support : list (list condition) :=
    [map (fun y => (Above, mass y)) (seq 0 (truths P))].

  Lemma meets_majority p : distribution P p ->
    (exists y, (y < truths P)%nat /\ 1 / 2 < p y) -> meets_one majority p.
  Proof.
    intros Hp (y & Hy & H). apply Exists_map, Exists_exists. exists y.
    split; [now apply in_range |].
    repeat constructor. unfold meets. cbn [fst snd has].
    rewrite expectation_tabulated, (mean_ext _ _ _ (fun i _ => Q2R_minus _ _)), mean_minus.
    fold (expectation p (mass y)). rewrite expectation_mass, mean_const by easy. lra.
  Qed.

  Lemma meets_full_support p : (forall y, (y < truths P)%nat -> 0 < p y) ->
    meets_one full_support p.
  Proof.
    intros H. left. apply Forall_map, Forall_forall. intros y Hy%in_range. unfold meets.
    cbn [fst snd has]. rewrite expectation_mass; auto.
  Qed.

  Definition is_distribution row :=
    all_below (truths P) (fun y => Qle_bool 0 (at_mass row y)) &&
    Qeq_bool (total (tabulated (at_mass row))) 1.

  Lemma listed_distribution row :
    is_distribution row = true -> distribution P (fun y => Q2R (at_mass row y)).
  Proof.
    intros [H Hsum%Qeq_bool_eq%Qeq_eqR]%andb_prop. unfold tabulated in Hsum.
    rewrite total_sum in Hsum. split; [| rewrite sum_below_sum; lra].
    intros y Hy%(all_below_spec _ _ H)%at_most_R. lra.
  Qed.

  Lemma listed_support row : all_below (truths P) (fun y => less 0 (at_mass row y)) = true ->
    forall y, (y < truths P)%nat -> 0 < Q2R (at_mass row y).
  Proof. intros H y Hy%(all_below_spec _ _ H)%less_R. lra. Qed.
End Means.
