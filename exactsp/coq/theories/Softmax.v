(* One softmax: Gibbs' inequality, and bounds on either side of it. *)

From Coq Require Import List Lra Psatz Reals.
Require Import Sums.
Local Open Scope R_scope.

Lemma ln_ratio a b : 0 < a -> 0 < b -> b * (ln a - ln b) <= a - b.
Proof.
  intros Ha Hb. pose proof (exp_ineq1_le (ln a - ln b)) as H.
  assert (b * exp (ln a - ln b) = a); [| nra].
  unfold Rminus. rewrite exp_plus, exp_Ropp, !exp_ln by easy. field. lra.
Qed.

(* A summand of the KL divergence is at least (sqrt r - sqrt q)^2, so at least (r - q)^2 / 4. *)
Lemma hellinger r q :
  0 <= r <= 1 -> 0 < q <= 1 -> (r - q) * (r - q) <= 4 * (r * (ln r - ln q) - r + q).
Proof.
  intros [[Hr | <-] Hr1] [Hq Hq1]; [| nra].
  pose proof (sqrt_lt_R0 _ Hr) as Ha. pose proof (sqrt_lt_R0 _ Hq) as Hb.
  pose proof (sqrt_sqrt r (Rlt_le _ _ Hr)) as Er. pose proof (sqrt_sqrt q (Rlt_le _ _ Hq)) as Eq.
  revert Ha Hb Er Eq. generalize (sqrt r) (sqrt q). intros a b Ha Hb <- <-.
  rewrite !ln_mult by easy.
  pose proof (ln_ratio b a Hb Ha).
  assert ((a - b) * (a - b) <= a * a * (ln a + ln a - (ln b + ln b)) - a * a + b * b) by nra.
  assert ((a + b) * (a + b) <= 4) by (pose proof (Rle_0_sqr (a - b)); unfold Rsqr in *; nra).
  pose proof (Rle_0_sqr (a - b)). unfold Rsqr in *. nra.
Qed.

Section Softmax.
  Context {A : Type} (l : list A).
  Implicit Types r f : A -> R.

  Definition distribution r := (forall a, In a l -> 0 <= r a) /\ sum r l = 1.
  Definition normaliser f := sum (fun a => exp (f a)) l.
  Definition softmax f a := exp (f a) / normaliser f.
  Definition cross_entropy r f := ln (normaliser f) - sum (fun a => r a * f a) l.
  Definition entropy r := - sum (fun a => r a * ln (r a)) l.
  Definition KL r f := sum (fun a => r a * (ln (r a) - ln (softmax f a)) - r a + softmax f a) l.

  Lemma normaliser_pos f a : In a l -> 0 < normaliser f.
  Proof.
    intros H. apply Rlt_le_trans with (exp (f a)); [apply exp_pos |].
    apply (sum_member (fun a => exp (f a))); auto using Rlt_le, exp_pos.
  Qed.

  Lemma softmax_exp f a : In a l -> softmax f a = exp (f a - ln (normaliser f)).
  Proof.
    intros H. unfold Rminus. rewrite exp_plus, exp_Ropp, exp_ln; eauto using normaliser_pos.
  Qed.

  Lemma softmax_pos f a : In a l -> 0 < softmax f a.
  Proof. intros H. rewrite softmax_exp by easy. apply exp_pos. Qed.

  Lemma softmax_lt f a b : In a l -> In b l -> softmax f a < softmax f b -> f a < f b.
  Proof. intros Ha Hb. rewrite !softmax_exp by easy. intros H%exp_lt_inv. lra. Qed.

  Lemma softmax_distribution f a : In a l -> distribution (softmax f).
  Proof.
    intros H. split; [auto using Rlt_le, softmax_pos |].
    unfold softmax, Rdiv. rewrite sum_scale. apply Rinv_r, Rgt_not_eq, (normaliser_pos f a H).
  Qed.

  Lemma at_most_one r a : distribution r -> In a l -> r a <= 1.
  Proof. intros [H <-]. now apply sum_member. Qed.

  Lemma has_member r : distribution r -> exists a, In a l.
  Proof. intros [_ H]. destruct l as [| a ?]; [cbn in H; lra | exists a; now left]. Qed.

  Lemma cross_entropy_KL r f : distribution r -> cross_entropy r f = entropy r + KL r f.
  Proof.
    intros Hr. destruct (has_member r Hr) as [a Ha]. unfold KL.
    rewrite (sum_ext _
      (fun a => r a * ln (r a) - r a * f a + r a * (ln (normaliser f) - 1) + softmax f a)).
    - rewrite !sum_plus, sum_minus, sum_scale, (proj2 Hr), (proj2 (softmax_distribution f a Ha)).
      unfold cross_entropy, entropy. ring.
    - intros b Hb. rewrite (softmax_exp f b Hb) at 1. rewrite ln_exp. ring.
  Qed.

  Lemma KL_close r f a :
    distribution r -> In a l -> (r a - softmax f a) * (r a - softmax f a) <= 4 * KL r f.
  Proof.
    intros Hr Ha. set (term a := r a * (ln (r a) - ln (softmax f a)) - r a + softmax f a).
    assert (H : forall b, In b l -> (r b - softmax f b) * (r b - softmax f b) <= 4 * term b).
    { intros b Hb. apply hellinger; split; auto using at_most_one, softmax_pos.
      - now apply Hr.
      - eauto using at_most_one, softmax_distribution. }
    assert (term a <= sum term l); [| specialize (H a Ha); unfold KL; fold term; lra].
    apply sum_member; [| easy]. intros b Hb%H.
    pose proof (Rle_0_sqr (r b - softmax f b)). unfold Rsqr in *. lra.
  Qed.

  Theorem gibbs r f : distribution r -> 0 <= KL r f.
  Proof.
    intros Hr. destruct (has_member r Hr) as [a Ha]. pose proof (KL_close r f a Hr Ha).
    pose proof (Rle_0_sqr (r a - softmax f a)). unfold Rsqr in *. lra.
  Qed.

  Lemma KL_encloses r f a delta :
    distribution r -> In a l -> 0 <= delta -> 4 * KL r f <= delta * delta ->
    r a - delta <= softmax f a <= r a + delta.
  Proof. intros Hr Ha ? ?. pose proof (KL_close r f a Hr Ha). split; nra. Qed.

  (* KL is at most the chi-square divergence from masses that need not sum to 1. *)
  Lemma KL_small r f c (bound : A -> R) : distribution r ->
    (forall a, In a l -> let m := exp (f a - c) in (r a - m) * (r a - m) <= bound a * m) ->
    KL r f <= sum bound l.
  Proof.
    intros Hr H. destruct (has_member r Hr) as [a Ha].
    assert (Hsum : sum (fun b => r b * ln (r b) - r b * f b + r b * (c - 1)
                                 + exp (f b) * exp (- c)) l <= sum bound l).
    { apply sum_le. intros b Hb. specialize (H b Hb). rewrite <- exp_plus. fold (f b - c).
      pose proof (exp_pos (f b - c)) as Hm. cbn zeta in H.
      destruct (proj1 Hr b Hb) as [Hpos | E]; [| rewrite <- E in *; nra].
      pose proof (ln_ratio _ _ Hpos Hm) as L. rewrite ln_exp in L.
      apply Rmult_le_reg_r with (exp (f b - c)); nra. }
    rewrite !sum_plus, sum_minus, !sum_scale, (proj2 Hr) in Hsum. fold (normaliser f) in Hsum.
    pose proof (exp_ineq1_le (ln (normaliser f) + - c)) as L.
    rewrite exp_plus, exp_ln in L by now apply (normaliser_pos f a).
    pose proof (cross_entropy_KL r f Hr) as E. unfold cross_entropy, entropy in E. lra.
  Qed.

  Lemma KL_zero r f : distribution r -> (forall a, In a l -> softmax f a = r a) -> KL r f = 0.
  Proof.
    intros Hr H. unfold KL. rewrite (sum_ext _ (fun _ => 0)), sum_const; [lra |].
    intros a ->%H. lra.
  Qed.
End Softmax.
