(* The one move of exchange: take s from x z and give it to x y. Their difference swaps them. *)

From Coq Require Import Arith Bool Classical List Lra Reals.
Require Import Sums Meaning Verdicts Shape Contest.
Local Open Scope R_scope.

Definition first k (x : nat -> R) z := forall j, (j < k)%nat -> x j <= x z.

Lemma first_above_mean k x z : first k x z -> sum_below k x <= INR k * x z.
Proof.
  intros H%(sum_below_le k x (fun _ => x z)).
  now rewrite (sum_below_sum k (fun _ => x z)), sum_const, length_range in H.
Qed.

Lemma first_nonneg k x z : (z < k)%nat -> sum_zero k x -> first k x z -> 0 <= x z.
Proof.
  intros Hz E H%first_above_mean. rewrite E in H.
  apply (Rmult_le_reg_l (INR k)); [| lra]. apply lt_0_INR, (Nat.lt_lt_0 z), Hz.
Qed.

(* Above the risk of a fixed point plus 1, going to that point gains 1. *)
Lemma gains_below_levels k (range : (nat -> R) -> Prop) risk z :
  (forall level, exists gap, 0 < gap /\ forall x, range x -> first k x z -> risk x <= level ->
     exists better, range better /\ risk better + gap <= risk x) ->
  exists gap, 0 < gap /\ gains k range risk z gap.
Proof.
  intros H. destruct (classic (exists x, range x)) as [[start Hstart] | Hnone].
  - destruct (H (risk start + 1)) as (gap & Hgap & Hlow).
    exists (Rmin gap 1). split; [apply Rmin_pos; lra |]. intros x Hx Hfirst.
    pose proof (Rmin_l gap 1). pose proof (Rmin_r gap 1).
    destruct (Rle_dec (risk x) (risk start + 1)); [| exists start; split; [easy | lra]].
    destruct (Hlow x) as (better & ? & ?); auto. exists better. split; [easy | lra].
  - exists 1. split; [lra |]. intros x Hx. destruct Hnone. now exists x.
Qed.

Lemma simplex_two k x i j :
  simplex k x -> (i < k)%nat -> (j < k)%nat -> i <> j -> x i + x j <= 1.
Proof.
  intros [H <-] Hi Hj Hne. apply sum_two; rewrite ?in_range; auto.
  now intros c Hc%in_range%H%Rlt_le.
Qed.

Section Transfer.
  Variables k y z : nat.
  Hypotheses (Hy : (y < k)%nat) (Hz : (z < k)%nat) (Hne : y <> z).

  Definition others := filter (fun j => negb (y =? j) && negb (z =? j)) (seq 0 k).
  Definition transfer (x : nat -> R) s j :=
    if j =? y then x j + s else if j =? z then x j - s else x j.

  Lemma in_others j : In j others -> (j < k)%nat /\ j <> y /\ j <> z.
  Proof.
    intros [Hj%in_range H]%filter_In. now destruct (Nat.eqb_spec y j), (Nat.eqb_spec z j); auto.
  Qed.

  Lemma sum_apart F : sum_below k F = F y + F z + sum F others.
  Proof.
    rewrite <- (sum_select F y (seq 0 k)), <- (sum_select F z (seq 0 k)), sum_below_sum
      by now apply seq_NoDup || apply in_range.
    unfold others. induction (seq 0 k) as [| j l IH]; [cbn; lra |].
    rewrite !sum_cons, IH. cbn [filter].
    destruct (Nat.eqb_spec y j), (Nat.eqb_spec z j); try congruence; cbn [negb andb];
      rewrite ?sum_cons; lra.
  Qed.

  Lemma transfer_to x s : transfer x s y = x y + s.
  Proof. unfold transfer. now rewrite Nat.eqb_refl. Qed.

  Lemma transfer_from x s : transfer x s z = x z - s.
  Proof. unfold transfer. rewrite Nat.eqb_refl. destruct (Nat.eqb_spec z y); congruence. Qed.

  Lemma transfer_other x s j : In j others -> transfer x s j = x j.
  Proof.
    intros (_ & Hjy%Nat.eqb_neq & Hjz%Nat.eqb_neq)%in_others. unfold transfer.
    now rewrite Hjy, Hjz.
  Qed.

  Lemma sum_transfer (F : nat -> R -> R) x s :
    sum_below k (fun j => F j (transfer x s j)) =
    sum_below k (fun j => F j (x j)) + F y (x y + s) - F y (x y) + F z (x z - s) - F z (x z).
  Proof.
    rewrite !sum_apart, transfer_to, transfer_from, (sum_ext _ (fun j => F j (x j))); [lra |].
    intros j Hj. now rewrite transfer_other.
  Qed.

  Lemma transfer_keeps_sum x s : sum_below k (transfer x s) = sum_below k x.
  Proof.
    etransitivity; [apply (sum_transfer (fun _ u => u)) |]. change (fun j => x j) with x. lra.
  Qed.

  (* A range that allows each transfer which leaves both numbers inside. *)
  Definition movable (inside : R -> Prop) (range : (nat -> R) -> Prop) :=
    forall x, range x -> each_inside k inside x /\
    forall s, inside (x y + s) -> inside (x z - s) -> range (transfer x s).

  Lemma free_movable inside : movable inside (each_inside k inside).
  Proof.
    clear Hy Hz Hne. intros x Hx. split; [easy |]. intros s ? ? j Hj. unfold transfer.
    destruct (Nat.eqb_spec j y) as [-> | _]; [easy |]. destruct (Nat.eqb_spec j z) as [-> |]; auto.
  Qed.

  Lemma sum_zero_movable : movable any_real (sum_zero k).
  Proof. intros x Hx. split; [easy |]. intros. unfold sum_zero. now rewrite transfer_keeps_sum. Qed.

  Lemma simplex_inside x : simplex k x -> each_inside k unit_interval x.
  Proof.
    intros Hx j Hj. pose proof (proj1 Hx y Hy). pose proof (proj1 Hx z Hz).
    split; [now apply Hx |]. destruct (Nat.eq_dec j y) as [-> | Hjy].
    - pose proof (simplex_two k x y z Hx Hy Hz Hne). lra.
    - pose proof (simplex_two k x j y Hx Hj Hy Hjy). lra.
  Qed.

  Lemma simplex_movable : movable unit_interval (simplex k).
  Proof.
    intros x Hx. pose proof (simplex_inside x Hx) as Hinside. split; [easy |]. intros s Hto Hfrom.
    split; [| rewrite transfer_keeps_sum; apply Hx].
    intros j Hj. apply (proj2 (free_movable _ x Hinside) s Hto Hfrom j Hj).
  Qed.
End Transfer.
