(* How much one transfer gains, in figures: the two quadratic bounds of exchange. *)

From Coq Require Import List Lra Psatz Reals.
Require Import Sums Softmax Hoeffding Meaning Verdicts Shape Contest Transfer.
Local Open Scope R_scope.

Lemma good_step rate curvature gap : 0 < rate -> 2 * curvature * gap <= rate ^ 2 ->
  exists s, 0 <= s /\ curvature * s ^ 2 / 2 + gap <= s * rate.
Proof.
  intros Hrate H. destruct (Rle_dec gap 0); [exists 0; lra |].
  assert (Hs : exists s, gap = s * rate / 2) by (exists (2 * gap / rate); field; lra).
  destruct Hs as [s ->]. exists s. assert (curvature * s <= rate) by nra.
  assert (0 <= s) by nra. split; nra.
Qed.

Section Rates.
  Variables (k : nat) (mass : R) (A B : nat -> R) (y z : nat).

  (* One step from z to y in the logits, bounded by Hoeffding's lemma. *)
  Lemma logit_step x s : (y < k)%nat -> (z < k)%nat -> y <> z ->
    simplex k x -> x y <= x z -> 0 <= s ->
    exists better shift, simplex k better /\ shift <= s ^ 2 / 2 /\
      forall j, (j < k)%nat -> ln (better j) = transfer y z (fun i => ln (x i)) s j - shift.
  Proof.
    intros Hy Hz Hne [Hpos Hsum] Hxy Hs. apply in_range in Hy as Hin.
    set (t i := ln (x i)). set (a := transfer y z (fun _ => 0) (-1)).
    set (stepped i := t i - s * a i).
    exists (Softmax.softmax (seq 0 k) stepped), (ln (normaliser (seq 0 k) stepped)). repeat split.
    - now intros j Hj%in_range; apply softmax_pos.
    - apply (softmax_distribution _ _ y Hin).
    - assert (One : normaliser (seq 0 k) t = 1).
      { rewrite <- Hsum. apply sum_below_ext. now intros j Hj%Hpos%exp_ln. }
      eapply Rle_trans; [apply (hoeffding _ t a (-1) 1) |].
      + now destruct (seq 0 k).
      + intros j _. unfold a, transfer. destruct (Nat.eqb j y), (Nat.eqb j z); lra.
      + unfold Softmax.softmax, a. rewrite One, ln_1, <- sum_below_sum.
        rewrite (sum_transfer k y z Hy Hz Hne (fun j u => exp (t j) / 1 * u)).
        rewrite sum_below_sum, sum_scale. unfold t. rewrite !exp_ln by auto. nra.
    - intros j Hj%in_range. rewrite softmax_exp, ln_exp by easy. f_equal.
      unfold stepped, a, transfer. destruct (Nat.eqb j y), (Nat.eqb j z); lra.
  Qed.

  Theorem logarithms_gain alpha beta f g W gap :
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    logarithmic alpha f -> logarithmic beta g -> 0 <= beta < alpha ->
    sum_below k (fun j => alpha * A j + beta * B j) <= W ->
    2 * W * gap <= ((B z - B y) * (alpha - beta)) ^ 2 ->
    gains k (simplex k) (total k A B f g) z gap.
  Proof.
    intros Hweights Hy Hz Hworse [f0 Hf] [g0 Hg] Hsigns HW Hgap x Hx Hfirst.
    assert (Hne : y <> z) by (intros ->; lra).
    apply good_step in Hgap as (s & Hs & Hgain); [| apply Rmult_lt_0_compat; lra].
    destruct (logit_step x s) as (better & shift & Hbetter & Hshift & E); auto.
    exists better. split; [easy |].
    set (w j := alpha * A j + beta * B j) in *. set (term j u := A j * f0 + B j * g0 - w j * u).
    assert (Logs : forall v, simplex k v ->
      total k A B f g v = sum_below k (fun j => term j (ln (v j)))).
    { intros v Hv%(simplex_inside k y z); auto. apply sum_below_ext. intros j Hj%Hv.
      rewrite Hf, Hg by easy. unfold term, w. ring. }
    rewrite !Logs by easy.
    rewrite (sum_below_ext k _
      (fun j => term j (transfer y z (fun i => ln (x i)) s j) + w j * shift))
      by (intros j ->%E; unfold term; ring).
    rewrite sum_below_sum, sum_plus, sum_scale, <- !sum_below_sum, sum_transfer by easy.
    assert (Hw : 0 <= sum_below k w).
    { apply sum_nonneg. intros j (? & ? & _)%in_range%Hweights.
      apply Rplus_le_le_0_compat; apply Rmult_le_pos; lra. }
    assert (sum_below k w * shift <= W * (s ^ 2 / 2)).
    { pose proof (pow2_ge_0 s) as Hsquare. clear - Hw HW Hshift Hsquare. nra. }
    assert (Hrate : w y = w z + (B z - B y) * (alpha - beta)).
    { unfold w. replace (A y) with (A z + B z - B y); [ring |].
      pose proof (Hweights y Hy). pose proof (Hweights z Hz). lra. }
    unfold term at 2 3 4 5. rewrite Hrate. lra.
  Qed.

  Variables (M mu : R) (f f' g g' : R -> R) (gap : R).

  Lemma curved_term j u s : weights k mass A B -> (j < k)%nat -> curved M f f' -> curved M g g' ->
    A j * f (u + s) + B j * g (u + s) <=
    A j * f u + B j * g u + s * (A j * f' u + B j * g' u) + mass * M * s ^ 2 / 2.
  Proof.
    intros Hweights (HA & HB & <-)%Hweights [Df Hf] [Dg Hg].
    pose proof (taylor f f' M Df (fun u v H => proj2 (Hf u v H)) u s) as Tf.
    pose proof (taylor g g' M Dg (fun u v H => proj2 (Hg u v H)) u s) as Tg.
    apply (Rmult_le_compat_l _ _ _ HA) in Tf. apply (Rmult_le_compat_l _ _ _ HB) in Tg. lra.
  Qed.

  Lemma curved_gains range :
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    curved M f f' -> curved M g g' -> 0 < mu -> movable k y z any_real range ->
    (forall x, range x -> first k x z -> mu <= g' (x z) - f' (x z)) ->
    4 * mass * M * gap <= ((B z - B y) * mu) ^ 2 ->
    gains k range (total k A B f g) z gap.
  Proof.
    intros Hweights Hy Hz Hworse Hf Hg Hmu Hrange Hfalls Hgap x Hx Hfirst.
    assert (Hne : y <> z) by (intros ->; lra).
    destruct (good_step ((B z - B y) * mu) (2 * mass * M) gap) as (s & Hs & Hgain);
      [apply Rmult_lt_0_compat; lra | lra |].
    exists (transfer y z x s). split; [now apply (Hrange x Hx) |]. unfold total.
    rewrite (sum_transfer k y z Hy Hz Hne (fun j u => A j * f u + B j * g u)).
    pose proof (curved_term y (x y) s Hweights Hy Hf Hg).
    pose proof (curved_term z (x z) (- s) Hweights Hz Hf Hg). fold (x z - s) in *.
    assert (Hrate : (B z - B y) * mu <=
      A z * f' (x z) + B z * g' (x z) - (A y * f' (x y) + B y * g' (x y))).
    { destruct (Hweights y Hy) as (HA & HB & ?), (Hweights z Hz) as (_ & _ & ?).
      pose proof (Rmult_le_pos _ _ HA (proj1 (proj2 Hf _ _ (Hfirst y Hy)))).
      pose proof (Rmult_le_pos _ _ HB (proj1 (proj2 Hg _ _ (Hfirst y Hy)))).
      pose proof (Rmult_le_compat_l (B z - B y) _ _ ltac:(lra) (Hfalls x Hx Hfirst)).
      replace (A z) with (A y + B y - B z); lra. }
    apply (Rmult_le_compat_l s) in Hrate; lra.
  Qed.

  Theorem curved_free_gains :
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    curved M f f' -> curved M g g' -> 0 < mu -> (forall c, mu <= g' c - f' c) ->
    4 * mass * M * gap <= ((B z - B y) * mu) ^ 2 ->
    gains k (each_inside k any_real) (total k A B f g) z gap.
  Proof. intros. apply curved_gains; auto using free_movable. Qed.

  Theorem curved_sum_zero_gains :
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    curved M f f' -> curved M g g' -> 0 < mu -> (forall c, 0 <= c -> mu <= g' c - f' c) ->
    4 * mass * M * gap <= ((B z - B y) * mu) ^ 2 ->
    gains k (sum_zero k) (total k A B f g) z gap.
  Proof.
    intros. apply curved_gains; eauto using first_nonneg.
    apply sum_zero_movable; auto. intros ->. lra.
  Qed.
End Rates.
