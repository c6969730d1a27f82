(* The general mathematics behind exactsp's theorems, on Coq's standard library alone. *)

From Coq Require Import Arith Bool Lia List Lra Psatz QArith Qreals Reals.
Import ListNotations.
Local Open Scope R_scope.

(** * Finite sums and products *)

Definition sum {A} (f : A -> R) (l : list A) : R := fold_right Rplus 0 (map f l).
Definition product {A} (f : A -> R) (l : list A) : R := fold_right Rmult 1 (map f l).

Section Sums.
  Context {A : Type}.
  Implicit Types (f g : A -> R) (l : list A).

  Lemma sum_cons f a l : sum f (a :: l) = f a + sum f l.
  Proof. reflexivity. Qed.

  Lemma sum_le f g l : (forall a, In a l -> f a <= g a) -> sum f l <= sum g l.
  Proof.
    induction l; intros H; [apply Rle_refl |].
    apply Rplus_le_compat; auto with datatypes.
  Qed.

  Lemma sum_ext f g l : (forall a, In a l -> f a = g a) -> sum f l = sum g l.
  Proof. intros H. unfold sum. now rewrite (map_ext_in _ _ _ H). Qed.

  Lemma sum_plus f g l : sum (fun a => f a + g a) l = sum f l + sum g l.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_minus f g l : sum (fun a => f a - g a) l = sum f l - sum g l.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_scale f c l : sum (fun a => f a * c) l = sum f l * c.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_const c l : sum (fun _ => c) l = INR (length l) * c.
  Proof. induction l; [cbn | cbn [length]; rewrite sum_cons, S_INR]; lra. Qed.

  Lemma sum_nonneg f l : (forall a, In a l -> 0 <= f a) -> 0 <= sum f l.
  Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

  Lemma sum_member f l a : (forall b, In b l -> 0 <= f b) -> In a l -> f a <= sum f l.
  Proof.
    intros H Ha. apply in_split in Ha as (l1 & l2 & ->).
    induction l1 as [| b l1 IH]; cbn [app] in *; rewrite sum_cons.
    - assert (0 <= sum f l2) by (apply sum_nonneg; auto with datatypes). lra.
    - assert (0 <= f b) by auto with datatypes.
      assert (f a <= sum f (l1 ++ a :: l2)) by (apply IH; intros; apply H; now right). lra.
  Qed.

  Lemma sum_two f l a b :
    (forall c, In c l -> 0 <= f c) -> In a l -> In b l -> a <> b -> f a + f b <= sum f l.
  Proof.
    induction l as [| c l IH]; intros H Ha Hb Hne; [easy |]. rewrite sum_cons.
    assert (Hl : forall c, In c l -> 0 <= f c) by auto with datatypes.
    destruct Ha as [-> | Ha], Hb as [Hb | Hb]; try congruence.
    - pose proof (sum_member f l b Hl Hb). lra.
    - subst. pose proof (sum_member f l a Hl Ha). lra.
    - pose proof (IH Hl Ha Hb Hne). assert (0 <= f c) by auto with datatypes. lra.
  Qed.

  Lemma exp_sum f l : exp (sum f l) = product (fun a => exp (f a)) l.
  Proof. induction l; [apply exp_0 |]. now rewrite sum_cons, exp_plus, IHl. Qed.

  Lemma product_le f g l :
    (forall a, In a l -> 0 <= f a <= g a) -> 0 <= product f l <= product g l.
  Proof.
    unfold product. induction l; cbn; intros H; [lra |].
    assert (0 <= f a <= g a) by auto. specialize (IHl (fun b Hb => H b (or_intror Hb))). nra.
  Qed.

  Lemma product_ext f g l : (forall a, In a l -> f a = g a) -> product f l = product g l.
  Proof. intros H. unfold product. now rewrite (map_ext_in _ _ _ H). Qed.
End Sums.

Lemma sum_swap {A B} (f : A -> B -> R) l m :
  sum (fun a => sum (f a) m) l = sum (fun b => sum (fun a => f a b) l) m.
Proof.
  induction l as [| a l IH].
  - change (0 = sum (fun _ => 0) m). rewrite sum_const. lra.
  - now rewrite sum_cons, IH, <- sum_plus.
Qed.

Lemma sum_select (f : nat -> R) v l :
  NoDup l -> In v l -> sum (fun x => if v =? x then f x else 0) l = f v.
Proof.
  induction 1 as [| x l Hx _ IH]; [easy |]. rewrite sum_cons. intros Hv.
  destruct (Nat.eqb_spec v x) as [-> | Hne].
  - rewrite (sum_ext _ (fun _ => 0)), sum_const; [lra |].
    intros a Ha. destruct (Nat.eqb_spec x a); congruence.
  - destruct Hv; [congruence |]. rewrite IH by easy. lra.
Qed.

(** * One softmax: Gibbs' inequality, and bounds on either side of it *)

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

  Lemma KL_small r f eta :
    distribution r -> (forall a, In a l -> r a <= (1 + eta) * softmax f a) -> KL r f <= eta.
  Proof.
    intros Hr H. destruct (has_member r Hr) as [a Ha].
    apply Rle_trans with (sum (fun a => r a * (eta - 1) + softmax f a) l).
    - apply sum_le. intros b Hb. destruct (proj1 Hr b Hb) as [Hpos | <-]; [| lra].
      pose proof (softmax_pos f b Hb) as Hq. pose proof (ln_ratio _ _ Hpos Hq). specialize (H b Hb).
      assert (ln (r b) - ln (softmax f b) <= eta); nra.
    - rewrite sum_plus, sum_scale, (proj2 Hr), (proj2 (softmax_distribution f a Ha)). lra.
  Qed.

  Lemma softmax_ln u a : (forall b, In b l -> 0 < u b) -> In a l ->
    softmax (fun b => ln (u b)) a = u a / sum u l.
  Proof.
    intros H Ha. unfold softmax, normaliser. rewrite exp_ln by auto.
    f_equal. apply sum_ext. auto using exp_ln.
  Qed.
End Softmax.

(** * Structured prediction, on any finite space and distribution *)

Definition structure := list nat.      (* the value of each slot *)
Definition scores := nat -> nat -> R.  (* the score of each slot and value *)

Definition minimises (risk : scores -> R) w := forall w', risk w <= risk w'.

(* w0 is within gap of the infimum, and every w that is at least as good has the property. *)
Definition near (risk : scores -> R) w0 gap (property : scores -> Prop) :=
  (forall w, risk w0 <= risk w + gap) /\ forall w, risk w <= risk w0 -> property w.

Section Prediction.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).

  Definition space :=
    (forall i, In i (seq 0 n) -> NoDup (values i)) /\
    forall y, In y Y -> length y = n /\ forall i, In i (seq 0 n) -> In (nth i y 0%nat) (values i).

  Definition score (w : scores) (y : structure) := sum (fun i => w i (nth i y 0%nat)) (seq 0 n).
  Definition separable w y :=
    - score w y + sum (fun i => ln (normaliser (values i) (w i))) (seq 0 n).
  Definition nll w y := - score w y + ln (normaliser Y (score w)).
  Definition risk (p : structure -> R) (loss : scores -> structure -> R) w :=
    sum (fun y => p y * loss w y) Y.
  Definition marginal (p : structure -> R) i v :=
    sum (fun y => if nth i y 0%nat =? v then p y else 0) Y.
  Definition predicts w y := In y Y /\ forall z, In z Y -> score w z <= score w y.

  Context (is_space : space).

  Lemma slot_expectation p i (f : nat -> R) : In i (seq 0 n) ->
    sum (fun y => p y * f (nth i y 0%nat)) Y = sum (fun v => marginal p i v * f v) (values i).
  Proof.
    intros Hi. destruct is_space as [Hv HY]. unfold marginal.
    rewrite (sum_ext _
      (fun y => sum (fun v => if nth i y 0%nat =? v then p y * f v else 0) (values i))).
    - rewrite sum_swap. apply sum_ext. intros v _. rewrite <- sum_scale.
      apply sum_ext. intros y _. destruct (_ =? _); lra.
    - intros y Hy. symmetry. apply (sum_select (fun v => p y * f v)); [auto | now apply HY].
  Qed.

  Lemma marginal_distribution p i :
    distribution Y p -> In i (seq 0 n) -> distribution (values i) (marginal p i).
  Proof.
    intros [Hp H1] Hi. split.
    - intros v _. apply sum_nonneg. intros y Hy%Hp. destruct (_ =? _); lra.
    - pose proof (slot_expectation p i (fun _ => 1) Hi) as H. cbn beta in H.
      rewrite (sum_scale p), (sum_scale (marginal p i)) in H. lra.
  Qed.

  (* The expected score depends on the distribution only through its marginals. *)
  Lemma expected_score p w :
    sum (fun y => p y * score w y) Y
    = sum (fun i => sum (fun v => marginal p i v * w i v) (values i)) (seq 0 n).
  Proof.
    rewrite (sum_ext _ (fun y => sum (fun i => w i (nth i y 0%nat) * p y) (seq 0 n))).
    - rewrite sum_swap. apply sum_ext. intros i Hi. rewrite <- slot_expectation by easy.
      apply sum_ext. intros. ring.
    - intros y _. rewrite sum_scale. apply Rmult_comm.
  Qed.

  Lemma expected_loss p w c : distribution Y p ->
    sum (fun y => p y * (- score w y + c)) Y = c - sum (fun y => p y * score w y) Y.
  Proof.
    intros [_ H]. rewrite (sum_ext _ (fun y => p y * c - p y * score w y)) by (intros; ring).
    rewrite sum_minus, sum_scale, H. ring.
  Qed.

  Context (p : structure -> R) (is_distribution : distribution Y p).

  (** ** The negative log-likelihood *)

  Definition same_marginals r :=
    forall i v, In i (seq 0 n) -> In v (values i) -> marginal r i v = marginal p i v.

  Lemma nll_risk r w :
    distribution Y r -> same_marginals r -> risk p nll w = entropy Y r + KL Y r (score w).
  Proof.
    intros Hr H. rewrite <- cross_entropy_KL by easy. unfold risk, nll, cross_entropy.
    rewrite expected_loss, !expected_score by easy. f_equal.
    apply sum_ext. intros i Hi. apply sum_ext. intros v Hv. now rewrite H.
  Qed.

  (* The enclosure bound. With eta = delta = 0, it is optimality from stationarity. *)
  Theorem nll_enclosure r w0 eta delta :
    distribution Y r -> same_marginals r -> 0 <= delta -> 4 * eta <= delta * delta ->
    (forall y, In y Y -> r y <= (1 + eta) * softmax Y (score w0) y) ->
    near (risk p nll) w0 (delta * delta)
      (fun w => forall y, In y Y -> r y - delta <= softmax Y (score w) y <= r y + delta).
  Proof.
    intros Hr Hm Hd He H%(KL_small Y r _ _ Hr). split; intros w; rewrite !(nll_risk r) by easy.
    - pose proof (gibbs Y r (score w) Hr). nra.
    - intros Hw y Hy. apply KL_encloses; auto. lra.
  Qed.

  (* Theorem 1 of Corro (2023): if some scores realise p, they are optimal, and so is no other
     distribution; every minimiser then predicts a mode. *)
  Theorem theorem_1 v :
    (forall y, In y Y -> softmax Y (score v) y = p y) ->
    minimises (risk p nll) v /\
    forall w, minimises (risk p nll) w ->
      (forall y, In y Y -> softmax Y (score w) y = p y) /\
      forall y z, predicts w y -> In z Y -> p z <= p y.
  Proof.
    intros Hv. destruct (nll_enclosure p v 0 0) as [Hmin Hall]; try easy; try lra.
    { intros y Hy. rewrite Hv by easy. lra. }
    split; [intros w; specialize (Hmin w); lra |]. intros w Hw.
    assert (H : forall y, In y Y -> softmax Y (score w) y = p y).
    { intros y Hy. specialize (Hall w (Hw v) y Hy). lra. }
    split; [easy |]. intros y z [Hy Hbest] Hz. rewrite <- !H by easy.
    apply Rnot_lt_le. intros Hlt%softmax_lt; try easy. specialize (Hbest z Hz). lra.
  Qed.

  (** ** The separable loss *)

  Lemma separable_risk w :
    risk p separable w = sum (fun i => entropy (values i) (marginal p i)) (seq 0 n)
                         + sum (fun i => KL (values i) (marginal p i) (w i)) (seq 0 n).
  Proof.
    unfold risk, separable. rewrite expected_loss, expected_score by easy.
    rewrite <- sum_minus, <- sum_plus. apply sum_ext. intros i Hi.
    now apply cross_entropy_KL, marginal_distribution.
  Qed.

  Definition fits_marginals delta (w : scores) := forall i v, In i (seq 0 n) -> In v (values i) ->
    marginal p i v - delta <= softmax (values i) (w i) v <= marginal p i v + delta.

  Theorem separable_enclosure w0 eta delta :
    0 <= delta -> 4 * (INR n * eta) <= delta * delta ->
    (forall i v, In i (seq 0 n) -> In v (values i) ->
       marginal p i v <= (1 + eta) * softmax (values i) (w0 i) v) ->
    near (risk p separable) w0 (delta * delta) (fits_marginals delta).
  Proof.
    intros Hd He H. set (gap (w : scores) i := KL (values i) (marginal p i) (w i)).
    assert (Hpos : forall w i, In i (seq 0 n) -> 0 <= gap w i).
    { intros. now apply gibbs, marginal_distribution. }
    assert (Hsmall : sum (gap w0) (seq 0 n) <= INR n * eta).
    { rewrite <- (seq_length n 0) at 2. rewrite <- sum_const. apply sum_le.
      intros. apply KL_small; auto using marginal_distribution. }
    split; intros w; rewrite !separable_risk; fold (gap w) (gap w0).
    - pose proof (sum_nonneg _ _ (Hpos w)). nra.
    - intros Hw i v Hi Hv. apply KL_encloses; auto using marginal_distribution.
      pose proof (sum_member _ _ i (Hpos w) Hi). fold (gap w i). lra.
  Qed.

  (* Smoothing the marginals comes as near to the infimum as we like, zeros or not. *)
  Lemma separable_approach delta : 0 < delta ->
    exists w0, near (risk p separable) w0 (delta * delta) (fits_marginals delta).
  Proof.
    intros Hd. pose proof (pos_INR n). set (eta := delta * delta / (4 * (INR n + 1))).
    assert (He : 0 < eta) by (apply Rdiv_lt_0_compat; nra).
    assert (4 * (INR n + 1) * eta = delta * delta) by (unfold eta; field; lra).
    exists (fun i v => ln (marginal p i v + eta / INR (length (values i)))).
    apply (separable_enclosure _ eta); try lra. intros i v Hi Hv.
    destruct (marginal_distribution p i is_distribution Hi) as [Hmu Hone].
    assert (Hk : 0 < INR (length (values i))).
    { apply lt_0_INR. destruct (values i); [easy | cbn; lia]. }
    pose proof (Rdiv_lt_0_compat _ _ He Hk).
    rewrite softmax_ln; [| intros b Hb%Hmu; lra | easy]. rewrite sum_plus, sum_const, Hone.
    apply Rle_trans with (marginal p i v + eta / INR (length (values i))); [lra |].
    right. field. lra.
  Qed.

  (* Equations 3 and 4 of Corro (2023), with the constant for each word that they leave out. *)
  Theorem equations_3_and_4 w : minimises (risk p separable) w ->
    forall i v, In i (seq 0 n) -> In v (values i) -> softmax (values i) (w i) v = marginal p i v.
  Proof.
    intros Hw i v Hi Hv. apply Rle_antisym; apply le_epsilon; intros delta Hd;
      destruct (separable_approach delta Hd) as (w0 & _ & H);
      specialize (H w (Hw w0) i v Hi Hv); lra.
  Qed.

  (* Low noise: if one structure has a majority, all scores that are good enough predict it. *)
  Theorem low_noise m : In m Y -> 1 / 2 < p m ->
    exists w0, forall w, risk p separable w <= risk p separable w0 ->
      forall y, predicts w y -> y = m.
  Proof.
    intros Hm Hhalf. destruct (separable_approach ((p m - 1 / 2) / 2)) as (w0 & _ & H); [lra |].
    exists w0. intros w Hw%H y [Hy Hbest]. destruct is_space as [_ HY].
    destruct (HY m Hm) as [Lm Vm], (HY y Hy) as [Ly Vy].
    set (lead i := w i (nth i m 0%nat) - w i (nth i y 0%nat)).
    assert (Hwins : forall i, In i (seq 0 n) -> nth i y 0%nat <> nth i m 0%nat -> 0 < lead i).
    { intros i Hi Hne. apply Rlt_Rminus, (softmax_lt (values i)); auto.
      destruct (softmax_distribution (values i) (w i) _ (Vm i Hi)) as [Hq Hone].
      pose proof (sum_two _ _ _ _ Hq (Vy i Hi) (Vm i Hi) Hne). specialize (Hw i _ Hi (Vm i Hi)).
      assert (p m <= marginal p i (nth i m 0%nat)); [| lra].
      eapply Rle_trans; [| apply sum_member with (a := m); [| easy]]; cbn beta.
      - rewrite Nat.eqb_refl. lra.
      - intros z Hz%is_distribution. destruct (_ =? _); lra. }
    apply (nth_ext _ _ 0%nat 0%nat); [congruence |]. intros i Hi.
    assert (Hin : In i (seq 0 n)) by (apply in_seq; lia).
    destruct (Nat.eq_dec (nth i y 0%nat) (nth i m 0%nat)) as [| Hne]; [easy | exfalso].
    assert (Hsum : lead i <= sum lead (seq 0 n)).
    { apply sum_member; [| easy]. intros j Hj.
      destruct (Nat.eq_dec (nth j y 0%nat) (nth j m 0%nat)) as [E |]; [| auto using Rlt_le].
      unfold lead. rewrite E. lra. }
    specialize (Hwins i Hin Hne). specialize (Hbest m Hm).
    unfold lead at 2 in Hsum. rewrite sum_minus in Hsum. unfold score in Hbest. lra.
  Qed.

  (* Structures rank as their products of softmaxes do. The scale lets bounds be integers. *)
  Lemma separable_ranks delta scale (high low : nat -> R) w y z :
    fits_marginals delta w -> In y Y -> In z Y -> 0 < scale ->
    (forall i, In i (seq 0 n) -> (marginal p i (nth i y 0%nat) + delta) * scale <= high i) ->
    (forall i, In i (seq 0 n) -> 0 <= low i <= (marginal p i (nth i z 0%nat) - delta) * scale) ->
    product high (seq 0 n) < product low (seq 0 n) -> score w y < score w z.
  Proof.
    intros Hw Hy Hz Hscale Hhigh Hlow Hlt. destruct is_space as [_ HY].
    set (q (x : structure) i := softmax (values i) (w i) (nth i x 0%nat) * scale).
    set (c := sum (fun i => ln scale - ln (normaliser (values i) (w i))) (seq 0 n)).
    assert (E : forall x, In x Y -> product (q x) (seq 0 n) = exp (score w x + c)).
    { intros x Hx. unfold score, c, q. rewrite <- sum_plus, exp_sum. apply product_ext. intros i Hi.
      rewrite softmax_exp by now apply HY. rewrite <- (exp_ln scale Hscale) at 1.
      rewrite <- exp_plus. f_equal. ring. }
    assert (score w y + c < score w z + c); [| lra]. apply exp_lt_inv. rewrite <- !E by easy.
    eapply Rle_lt_trans; [| eapply Rlt_le_trans; [exact Hlt |]]; apply product_le; intros i Hi.
    - pose proof (proj2 (HY y Hy) i Hi) as Hv. pose proof (softmax_pos _ (w i) _ Hv).
      specialize (Hw i _ Hi Hv). specialize (Hhigh i Hi). unfold q. split; nra.
    - specialize (Hw i _ Hi (proj2 (HY z Hz) i Hi)). specialize (Hlow i Hi). unfold q. split; nra.
  Qed.
End Prediction.

(** * Enumeration is complete *)

Section Enumeration.
  Context (values : nat -> list nat).

  Definition assignments (slots : list nat) : list structure :=
    fold_right (fun i rest => flat_map (fun v => map (cons v) rest) (values i)) [[]] slots.

  Lemma in_assignments n : forall k y, In y (assignments (seq k n)) <->
    length y = n /\ forall i, (i < n)%nat -> In (nth i y 0%nat) (values (k + i)).
  Proof.
    induction n as [| n IH]; intros k y; cbn [seq assignments fold_right].
    - split; [intros [<- | []]; split; [easy | lia] | intros [H _]; left; now destruct y].
    - rewrite in_flat_map. split.
      + intros (v & Hv & (rest & <- & [L H]%IH)%in_map_iff). split; [cbn; lia |].
        intros [| i] Hi; [now rewrite Nat.add_0_r | rewrite Nat.add_succ_r; apply H; lia].
      + intros [L H]. destruct y as [| v rest]; [easy |]. exists v. split.
        * rewrite <- (Nat.add_0_r k). apply (H 0%nat). lia.
        * apply in_map, IH. split; [now injection L |].
          intros i Hi. rewrite Nat.add_succ_comm. apply (H (S i)). lia.
  Qed.

  Theorem enumeration_complete n (fits : structure -> nat -> bool) y :
    In y (filter (fun y => forallb (fits y) (seq 0 n)) (assignments (seq 0 n))) <->
    length y = n /\ forall i, (i < n)%nat -> In (nth i y 0%nat) (values i) /\ fits y i = true.
  Proof.
    rewrite filter_In, in_assignments, forallb_forall. setoid_rewrite in_seq. cbn [Nat.add].
    firstorder auto with arith.
  Qed.
End Enumeration.

(** * Certificates: the hypotheses above, by computation on rationals *)

(* Numbers in evidence share a denominator, and then a sum needs no gcd, and a comparison no
   product. *)
Definition qle (a b : Q) : bool :=
  if (Qden a =? Qden b)%positive then (Qnum a <=? Qnum b)%Z else Qle_bool a b.
Definition qeq (a b : Q) : bool := qle a b && qle b a.
Definition qplus (a b : Q) : Q :=
  if (Qnum a =? 0)%Z then b else if (Qnum b =? 0)%Z then a
  else if (Qden a =? Qden b)%positive then Qnum a + Qnum b # Qden a else Qred (a + b).
Definition qsum {A} (f : A -> Q) l := fold_right qplus 0%Q (map f l).
Definition qproduct {A} (f : A -> Q) l := fold_right Qmult 1%Q (map f l).

Lemma Q2R_zero : Q2R 0 = 0. Proof. unfold Q2R. cbn. lra. Qed.
Lemma Q2R_one : Q2R 1 = 1. Proof. unfold Q2R. cbn. lra. Qed.
Lemma Q2R_four : Q2R 4 = 4. Proof. unfold Q2R. cbn. lra. Qed.
Lemma Q2R_nat n : Q2R (inject_Z (Z.of_nat n)) = INR n.
Proof. rewrite INR_IZR_INZ. unfold Q2R. cbn. lra. Qed.

Lemma Q2R_qplus a b : Q2R (qplus a b) = Q2R a + Q2R b.
Proof.
  unfold qplus. destruct (Z.eqb_spec (Qnum a) 0) as [E | _]; [unfold Q2R; rewrite E; lra |].
  destruct (Z.eqb_spec (Qnum b) 0) as [E | _]; [unfold Q2R; rewrite E; lra |].
  destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E | _].
  - unfold Q2R. cbn [Qnum Qden]. rewrite plus_IZR, E. lra.
  - rewrite <- Q2R_plus. apply Qeq_eqR, Qred_correct.
Qed.

Lemma Q2R_qsum {A} (f : A -> Q) l : Q2R (qsum f l) = sum (fun a => Q2R (f a)) l.
Proof. induction l; [apply Q2R_zero |]. rewrite sum_cons, <- IHl. apply Q2R_qplus. Qed.

Lemma Q2R_qproduct {A} (f : A -> Q) l : Q2R (qproduct f l) = product (fun a => Q2R (f a)) l.
Proof.
  unfold qproduct, product. induction l; cbn [map fold_right]; [apply Q2R_one |].
  now rewrite Q2R_mult, IHl.
Qed.

Lemma qle_iff a b : qle a b = true <-> (a <= b)%Q.
Proof.
  unfold qle. destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E | _]; [| apply Qle_bool_iff].
  unfold Qle. rewrite E, Z.leb_le. now apply Z.mul_le_mono_pos_r.
Qed.

Lemma le_true a b : qle a b = true -> Q2R a <= Q2R b.
Proof. intros H%qle_iff. now apply Qle_Rle. Qed.
Lemma le_false a b : qle a b = false -> Q2R b < Q2R a.
Proof. intros H. apply Qlt_Rlt, Qnot_le_lt. rewrite <- qle_iff. congruence. Qed.
Lemma eq_true a b : qeq a b = true -> Q2R a = Q2R b.
Proof. intros [?%le_true ?%le_true]%andb_prop. lra. Qed.

#[local] Hint Rewrite Q2R_plus Q2R_minus Q2R_mult Q2R_zero Q2R_one Q2R_four Q2R_nat : q2r.

Definition lookup (table : list (structure * Q)) (y : structure) : Q :=
  match find (fun row => if list_eq_dec Nat.eq_dec (fst row) y then true else false) table with
  | Some row => snd row
  | None => 0%Q
  end.

Definition distinct {A} (dec : forall a b : A, {a = b} + {a <> b}) (l : list A) : bool :=
  if list_eq_dec dec (nodup dec l) l then true else false.

Lemma distinct_sound {A} dec (l : list A) : distinct dec l = true -> NoDup l.
Proof. unfold distinct. destruct list_eq_dec as [<- |]; [intros; apply NoDup_nodup | easy]. Qed.

Section Distribution.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).

  Definition real (table : list (structure * Q)) y := Q2R (lookup table y).

  Definition check_space : bool :=
    forallb (fun i => distinct Nat.eq_dec (values i)) (seq 0 n) &&
    forallb (fun y => (length y =? n) &&
               forallb (fun i => existsb (Nat.eqb (nth i y 0%nat)) (values i)) (seq 0 n)) Y.

  Lemma check_space_sound : check_space = true -> space n values Y.
  Proof.
    intros [Hv HY]%andb_prop. rewrite forallb_forall in Hv, HY. split.
    - intros i Hi%Hv. now apply distinct_sound in Hi.
    - intros y [L%Nat.eqb_eq H]%HY%andb_prop. rewrite forallb_forall in H. split; [easy |].
      now intros i (v & Hin & ->%Nat.eqb_eq)%H%existsb_exists.
  Qed.

  Definition check_distribution table : bool :=
    forallb (fun y => qle 0 (lookup table y)) Y && qeq (qsum (lookup table) Y) 1.

  Lemma check_distribution_sound table :
    check_distribution table = true -> distribution Y (real table).
  Proof.
    intros [H E%eq_true]%andb_prop. rewrite forallb_forall in H. split.
    - intros y Hy%H%le_true. now rewrite Q2R_zero in Hy.
    - now rewrite Q2R_qsum, Q2R_one in E.
  Qed.

  Definition rows table := map (fun y => (y, lookup table y)) Y.
  Definition qmarginal (rows : list (structure * Q)) i v :=
    qsum (fun row => if nth i (fst row) 0%nat =? v then snd row else 0%Q) rows.

  Lemma Q2R_marginal table i v : Q2R (qmarginal (rows table) i v) = marginal Y (real table) i v.
  Proof.
    unfold qmarginal, rows. rewrite Q2R_qsum. unfold sum. rewrite map_map. apply sum_ext.
    intros y _. cbn [fst snd]. destruct (_ =? _); [easy | apply Q2R_zero].
  Qed.
End Distribution.

Record evidence := {
  weights : list (list Q);       (* u for each slot and value; the scores w0 are ln u *)
  dual : list (structure * Q);   (* for the NLL: a distribution with the marginals of p *)
  eta : Q;                       (* a bound on each KL divergence at w0 *)
  delta : Q;                     (* the radius of the enclosure that follows *)
  champion : structure;          (* outscores every structure that the claim excludes *)
  scale : Q;                     (* for the separable loss, with softmaxes multiplied by this: *)
  ceilings : list (list Q);      (* short upper bounds on those of each slot and value *)
  floors : list Q                (* and short lower bounds on the champion's *)
}.

Section Certificate.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).
  Context (table : list (structure * Q)) (e : evidence) (allowed : structure -> bool).

  Let u i v := let x := nth v (nth i (weights e) []) 1%Q in if qle x 0 then 1%Q else x.
  Definition w0 : scores := fun i v => ln (Q2R (u i v)).

  Lemma u_pos i v : 0 < Q2R (u i v).
  Proof.
    unfold u. destruct qle eqn:E; [rewrite Q2R_one; lra |].
    apply le_false in E. now rewrite Q2R_zero in E.
  Qed.

  (* r <= (1 + eta) * mass / total on each option, without a division. *)
  Definition check_term {A} (l : list A) (r mass : A -> Q) : bool :=
    let pairs := map (fun a => (r a, mass a)) l in
    let total := qsum snd pairs in
    forallb (fun pair => qle (fst pair * total) ((1 + eta e) * snd pair)) pairs.

  Lemma check_term_sound {A} (l : list A) r mass (f : A -> R) a :
    check_term l r mass = true -> (forall b, exp (f b) = Q2R (mass b)) -> In a l ->
    Q2R (r a) <= (1 + Q2R (eta e)) * softmax l f a.
  Proof.
    unfold check_term. rewrite forallb_forall. intros H E Ha. pose proof (normaliser_pos l f a Ha).
    specialize (H _ (in_map _ _ _ Ha)). unfold qsum in H. rewrite map_map in H. cbn [fst snd] in H.
    change (fold_right _ _ _) with (qsum mass l) in H.
    apply le_true in H. autorewrite with q2r in H.
    rewrite Q2R_qsum, <- E, (sum_ext _ (fun b => exp (f b))) in H by (intros; now rewrite E).
    apply Rmult_le_reg_r with (normaliser l f); [easy |].
    eapply Rle_trans; [exact H |]. right. unfold softmax. field. lra.
  Qed.

  Definition check_common (terms : nat) : bool :=
    check_space n values Y && check_distribution Y table &&
    (if in_dec (list_eq_dec Nat.eq_dec) (champion e) Y then true else false) &&
    qle 0 (delta e) && qle (4 * (inject_Z (Z.of_nat terms) * eta e)) (delta e * delta e).

  Lemma check_common_sound terms : check_common terms = true ->
    space n values Y /\ distribution Y (real table) /\ In (champion e) Y /\ 0 <= Q2R (delta e) /\
    4 * (INR terms * Q2R (eta e)) <= Q2R (delta e) * Q2R (delta e).
  Proof.
    unfold check_common. rewrite !andb_true_iff.
    intros [[[[?%check_space_sound ?%check_distribution_sound] ?] Hd%le_true] He%le_true].
    autorewrite with q2r in Hd, He. now destruct in_dec.
  Qed.

  Definition proves loss :=
    near (risk Y (real table) loss) w0 (Q2R (delta e) * Q2R (delta e))
      (fun w => forall y, predicts n Y w y -> allowed y = true).

  Let high i v := nth v (nth i (ceilings e) []) 0%Q.
  Let low i := nth i (floors e) 0%Q.

  Definition check_separable : bool :=
    let mu := qmarginal (rows Y table) in
    let bar := qproduct low (seq 0 n) in
    check_common n && negb (qle (scale e) 0) &&
    forallb (fun i => check_term (values i) (mu i) (u i)) (seq 0 n) &&
    forallb (fun i =>
      forallb (fun v => qle ((mu i v + delta e) * scale e) (high i v)) (values i)) (seq 0 n) &&
    forallb (fun i => qle 0 (low i) &&
      qle (low i) ((mu i (nth i (champion e) 0%nat) - delta e) * scale e)) (seq 0 n) &&
    forallb (fun y => allowed y ||
      negb (qle bar (qproduct (fun i => high i (nth i y 0%nat)) (seq 0 n)))) Y.

  Theorem separable_certificate : check_separable = true -> proves (separable n values).
  Proof.
    unfold check_separable. rewrite !andb_true_iff, !forallb_forall.
    intros [[[[[Hcommon Hscale%negb_true_iff%le_false] Hterms] Hhigh] Hlow] Hbeats].
    apply check_common_sound in Hcommon as (Hs & Hp & Hc & Hd & He). rewrite Q2R_zero in Hscale.
    destruct (separable_enclosure n values Y Hs _ Hp w0 _ _ Hd He) as [Hnear Hall].
    { intros i v Hi%Hterms Hv. rewrite <- Q2R_marginal.
      apply (check_term_sound _ _ _ _ _ Hi); [| easy]. intros. apply exp_ln, u_pos. }
    split; [easy |]. intros w Hw%Hall y [Hy Hbest].
    destruct (orb_prop _ _ (Hbeats y Hy)) as [| Hlt%negb_true_iff%le_false]; [easy | exfalso].
    rewrite !Q2R_qproduct in Hlt. apply (Rle_not_lt _ _ (Hbest _ Hc)).
    refine (separable_ranks n values Y Hs _ _ _ _ _ _ _ _ Hw Hy Hc Hscale _ _ Hlt); intros i Hi.
    - specialize (Hhigh i Hi). rewrite forallb_forall in Hhigh.
      pose proof (le_true _ _ (Hhigh _ (proj2 (proj2 Hs y Hy) i Hi))) as H.
      autorewrite with q2r in H. now rewrite Q2R_marginal in H.
    - destruct (andb_prop _ _ (Hlow i Hi)) as [H0%le_true H%le_true].
      autorewrite with q2r in H0, H. now rewrite Q2R_marginal in H.
  Qed.

  Definition check_nll : bool :=
    let mu := qmarginal (rows Y table) in
    let nu := qmarginal (rows Y (dual e)) in
    let bar := (lookup (dual e) (champion e) - delta e - delta e)%Q in
    check_common 1 && check_distribution Y (dual e) &&
    forallb (fun i => forallb (fun v => qeq (nu i v) (mu i v)) (values i)) (seq 0 n) &&
    check_term Y (lookup (dual e)) (fun y => qproduct (fun i => u i (nth i y 0%nat)) (seq 0 n)) &&
    forallb (fun y => allowed y || negb (qle bar (lookup (dual e) y))) Y.

  Theorem nll_certificate : check_nll = true -> proves (nll n Y).
  Proof.
    unfold check_nll. rewrite 4 andb_true_iff, 2 forallb_forall.
    intros [[[[Hcommon Hr%check_distribution_sound] Hm] Ht] Hbeats].
    apply check_common_sound in Hcommon as (Hs & Hp & Hc & Hd & He).
    destruct (nll_enclosure n values Y Hs _ Hp _ w0 (Q2R (eta e)) (Q2R (delta e)) Hr)
      as [Hnear Hall].
    - intros i v Hi%Hm Hv. rewrite forallb_forall in Hi.
      rewrite <- !Q2R_marginal. now apply eq_true, Hi.
    - easy.
    - cbn [INR] in He. lra.
    - intros y Hy. apply (check_term_sound _ _ _ _ _ Ht); [| easy]. intros z.
      unfold score. rewrite exp_sum, Q2R_qproduct. apply product_ext. intros. apply exp_ln, u_pos.
    - split; [easy |]. intros w Hw y [Hy Hbest].
      destruct (orb_prop _ _ (Hbeats y Hy)) as [| Hlt%negb_true_iff%le_false]; [easy | exfalso].
      autorewrite with q2r in Hlt. apply (Rle_not_lt _ _ (Hbest _ Hc)), (softmax_lt Y); try easy.
      pose proof (Hall w Hw _ Hy). pose proof (Hall w Hw _ Hc). unfold real in *. lra.
  Qed.
End Certificate.

(** * From a checked certificate to the statement at the head of a file *)

Definition less_probable table m y := negb (qle (lookup table m) (lookup table y)).
Definition as_probable table m y := qle (lookup table m) (lookup table y).

Lemma less_probable_sound table m y : less_probable table m y = true -> real table y < real table m.
Proof. now intros H%negb_true_iff%le_false. Qed.

Lemma as_probable_sound table m y : as_probable table m y = true -> real table m <= real table y.
Proof. apply le_true. Qed.

Section Statement.
  Context (n : nat) (Y : list structure) (well_formed : structure -> Prop).
  Context (complete : forall y, In y Y <-> well_formed y).

  Definition check_setting table m : bool :=
    distinct (list_eq_dec Nat.eq_dec) Y && check_distribution Y table &&
    (if in_dec (list_eq_dec Nat.eq_dec) m Y then true else false) &&
    forallb (fun y => as_probable table y m) Y.

  Theorem setting_sound table m : check_setting table m = true ->
    (forall y, In y Y <-> well_formed y) /\ NoDup Y /\ distribution Y (real table) /\
    well_formed m /\ forall y, well_formed y -> real table y <= real table m.
  Proof.
    unfold check_setting. rewrite 3 andb_true_iff, forallb_forall.
    intros [[[?%distinct_sound ?%check_distribution_sound] Hm] Hmode].
    destruct in_dec as [Hin%complete |]; [| easy]. repeat (split; [easy |]).
    now intros y Hy%complete%Hmode%as_probable_sound.
  Qed.

  Let best w y := well_formed y /\ forall z, well_formed z -> score n w z <= score n w y.

  Context (risk : scores -> R) (start : scores) (radius : Q).
  Context (allowed : structure -> bool) (claim : structure -> Prop).
  Context (checked : near risk start (Q2R radius * Q2R radius)
                       (fun w => forall y, predicts n Y w y -> allowed y = true)).
  Context (meaning : forall y, allowed y = true -> claim y).

  Lemma below_start w : risk w <= risk start -> forall y, best w y -> claim y.
  Proof.
    intros Hw y [Hy Hbest]. apply meaning, (proj2 checked w Hw). split; [now apply complete |].
    now intros z Hz%complete%Hbest.
  Qed.

  Theorem near_minimisers : exists w0, forall w, risk w <= risk w0 -> forall y, best w y -> claim y.
  Proof. exists start. exact below_start. Qed.

  Theorem minimisers : radius = 0%Q ->
    (exists w, minimises risk w) /\ forall w, minimises risk w -> forall y, best w y -> claim y.
  Proof.
    intros E. split; [| intros w Hw; apply below_start, Hw].
    exists start. intros w. pose proof (proj1 checked w) as H. rewrite E, Q2R_zero in H. lra.
  Qed.
End Statement.
