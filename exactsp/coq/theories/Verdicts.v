(* The verdicts, as a statement spells them out, and the ways to reach them without an infimum. *)

From Coq Require Import Classical Lia List Lra Psatz Reals.
Require Import Sums Meaning.
Local Open Scope R_scope.

Lemma sum_below_sum n f : sum_below n f = sum f (seq 0 n).
Proof. reflexivity. Qed.

Lemma in_range i n : In i (seq 0 n) <-> (i < n)%nat.
Proof. rewrite in_seq. lia. Qed.

Lemma sum_below_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum_below n f = sum_below n g.
Proof. intros H. apply sum_ext. now intros i Hi%in_range%H. Qed.

Lemma sum_below_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum_below n f <= sum_below n g.
Proof. intros H. apply sum_le. now intros i Hi%in_range%H. Qed.

Lemma has_least (f : nat -> R) n :
  (0 < n)%nat -> exists i, (i < n)%nat /\ forall j, (j < n)%nat -> f i <= f j.
Proof.
  induction 1 as [| n _ (i & Hi & H)].
  - exists 0%nat. split; [lia |]. intros j Hj. replace j with 0%nat by lia. lra.
  - destruct (Rle_dec (f i) (f n)); [exists i | exists n]; (split; [lia |]); intros j Hj;
      (destruct (Nat.eq_dec j n) as [-> |]; [| specialize (H j ltac:(lia))]; lra).
Qed.

(* Finitely many properties, each of which holds for all small gaps, share one gap. *)
Lemma common_gap (holds : nat -> R -> Prop) n :
  (forall i a b, a <= b -> holds i b -> holds i a) ->
  (forall i, (i < n)%nat -> exists gap, 0 < gap /\ holds i gap) ->
  exists gap, 0 < gap /\ forall i, (i < n)%nat -> holds i gap.
Proof.
  intros Hsmall. induction n; intros H; [exists 1; split; [lra | lia] |].
  destruct IHn as (a & Ha & Hall), (H n) as (b & Hb & Hlast); auto.
  exists (Rmin a b). split; [now apply Rmin_pos |]. intros i Hi.
  destruct (Nat.eq_dec i n) as [-> |]; [apply (Hsmall _ _ b) | apply (Hsmall _ _ a), Hall];
    auto using Rmin_l, Rmin_r; lia.
Qed.

Section Verdicts.
  Variables (P : problem) (p : nat -> R).

  Definition near_optima_predict (wanted : nat -> Prop) :=
    exists least, infimum P p least /\
    exists gap, 0 < gap /\
    forall w z, domain P w -> risk P p w < least + gap -> predicts P w z -> wanted z.
  Definition consistent := near_optima_predict (bayes P p).
  Definition inconsistent := near_optima_predict (fun z => ~ bayes P p z).

  Definition regret z best := expected_cost P p z - expected_cost P p best.
  Definition regret_bound (constant : R) (exponent : nat) :=
    exists least, infimum P p least /\
    forall w z best, domain P w -> predicts P w z -> bayes P p best ->
    constant * regret z best ^ exponent <= risk P p w - least.

  Definition floor (m : R) := forall w, domain P w -> m <= risk P p w.
  Definition well_posed := (exists w, domain P w) /\ exists m, floor m.
  Definition improvable w (gap : R) := exists v, domain P v /\ risk P p v + gap <= risk P p w.
  Definition unreachable z :=
    exists gap, 0 < gap /\ forall w, domain P w -> predicts P w z -> improvable w gap.

  Lemma infimum_exists : well_posed -> exists least, infimum P p least.
  Proof.
    intros [[w Hw] Hfloor]. destruct (completeness floor) as (least & Hupper & Hleast); [| easy |].
    { exists (risk P p w). intros m Hm. now apply Hm. }
    exists least. split.
    - intros v Hv. apply Hleast. intros m Hm. now apply Hm.
    - intros gap Hgap. apply NNPP. intros Hnone.
      assert (least + gap <= least); [apply Hupper | lra].
      intros v Hv. apply Rnot_lt_le. eauto.
  Qed.

  Lemma floor_below_infimum m least : floor m -> infimum P p least -> m <= least.
  Proof.
    intros Hm [_ H]. apply Rnot_lt_le. intros Hlt.
    destruct (H (m - least)) as (w & Hw%Hm & ?); lra.
  Qed.

  Lemma bayes_exists : (0 < outputs P)%nat -> exists best, bayes P p best.
  Proof. apply has_least. Qed.

  Lemma regret_positive z best :
    (z < outputs P)%nat -> ~ bayes P p z -> bayes P p best -> 0 < regret z best.
  Proof.
    intros Hz Hwrong [_ Hbest]. apply Rnot_le_lt. unfold regret. intros H.
    apply Hwrong. split; [easy |]. intros other Ho%Hbest. lra.
  Qed.

  Theorem by_unreachable (wanted : nat -> Prop) :
    well_posed -> (forall z, (z < outputs P)%nat -> ~ wanted z -> unreachable z) ->
    near_optima_predict wanted.
  Proof.
    intros (least & Hleast)%infimum_exists H. exists least. split; [easy |].
    destruct (common_gap (fun z gap => forall w,
      domain P w -> risk P p w < least + gap -> predicts P w z -> wanted z) (outputs P))
      as (gap & Hgap & Hall).
    - intros z a b Hab Hb w Hw Hnear. apply Hb; [easy | lra].
    - intros z Hz. destruct (classic (wanted z)) as [| Hwrong]; [exists 1; split; [lra | easy] |].
      destruct (H z Hz Hwrong) as (gap & Hgap & Hbetter). exists gap. split; [easy |].
      intros w Hw Hnear Hfirst. destruct (Hbetter w Hw Hfirst) as (v & Hv%Hleast & ?). lra.
    - exists gap. split; [easy |]. intros w z Hw Hnear Hfirst.
      apply (Hall z (proj1 Hfirst) w); easy.
  Qed.

  Theorem by_floors constant exponent :
    well_posed -> (0 < exponent)%nat ->
    (forall m w z best, floor m -> domain P w -> predicts P w z -> bayes P p best ->
       0 < regret z best -> constant * regret z best ^ exponent <= risk P p w - m) ->
    regret_bound constant exponent.
  Proof.
    intros (least & Hleast)%infimum_exists Hexponent H. exists least. split; [easy |].
    intros w z best Hw Hfirst Hbest. destruct (Rlt_dec 0 (regret z best)) as [| Hnone].
    - apply H; auto. exact (proj1 Hleast).
    - pose proof (proj2 Hbest z (proj1 Hfirst)). pose proof (proj1 Hleast w Hw).
      replace (regret z best) with 0 by (unfold regret in *; lra). rewrite pow_i by easy. lra.
  Qed.

  Theorem bound_implies_consistent constant exponent :
    0 < constant -> regret_bound constant exponent -> consistent.
  Proof.
    intros Hconstant (least & Hleast & H). apply by_unreachable.
    - destruct Hleast as [Hfloor Hnear], (Hnear 1 Rlt_0_1) as (w & Hw & _). split; eauto.
    - intros z Hz Hwrong. destruct bayes_exists as [best Hbest]; [lia |].
      pose proof (pow_lt _ exponent (regret_positive z best Hz Hwrong Hbest)).
      set (excess := constant * regret z best ^ exponent).
      assert (Hhalf : 0 < excess / 2) by (unfold excess; nra).
      exists (excess / 2). split; [easy |]. intros w Hw Hfirst.
      destruct (proj2 Hleast _ Hhalf) as (v & Hv & ?). exists v. split; [easy |].
      specialize (H w z best Hw Hfirst Hbest). fold excess in H. lra.
  Qed.
End Verdicts.

(** * Two ways to write one problem *)

Record agree (P Q : problem) := {
  same_truths : truths P = truths Q;
  same_outputs : outputs P = outputs Q;
  same_domain : forall w, domain P w <-> domain Q w;
  same_loss : forall w y, (y < truths P)%nat -> loss P w y = loss Q w y;
  same_score : forall w z, (z < outputs P)%nat -> score P w z = score Q w z;
  same_cost : forall y z, (y < truths P)%nat -> (z < outputs P)%nat -> cost P y z = cost Q y z
}.

Section Agreeing.
  Variables (P Q : problem) (A : agree P Q) (p : nat -> R).

  Lemma same_distribution : distribution P p <-> distribution Q p.
  Proof. unfold distribution. now rewrite (same_truths _ _ A). Qed.

  Lemma same_risk w : risk P p w = risk Q p w.
  Proof.
    unfold risk. rewrite <- (same_truths _ _ A). apply sum_below_ext.
    intros y Hy. now rewrite (same_loss _ _ A).
  Qed.

  Lemma same_expected_cost z : (z < outputs P)%nat -> expected_cost P p z = expected_cost Q p z.
  Proof.
    intros Hz. unfold expected_cost. rewrite <- (same_truths _ _ A). apply sum_below_ext.
    intros y Hy. now rewrite (same_cost _ _ A).
  Qed.

  Lemma same_bayes z : bayes P p z <-> bayes Q p z.
  Proof.
    unfold bayes. rewrite <- (same_outputs _ _ A).
    split; intros [Hz H]; (split; [easy |]); intros other Ho;
      [rewrite <- !same_expected_cost | rewrite !same_expected_cost]; auto.
  Qed.

  Lemma same_predicts w z : predicts P w z <-> predicts Q w z.
  Proof.
    unfold predicts. rewrite <- (same_outputs _ _ A).
    split; intros [Hz H]; (split; [easy |]); intros other Ho;
      [rewrite <- !(same_score _ _ A) | rewrite !(same_score _ _ A)]; auto.
  Qed.

  Lemma same_infimum least : infimum Q p least -> infimum P p least.
  Proof.
    intros [Hfloor Hnear]. split.
    - intros w Hw. rewrite same_risk. now apply Hfloor, A.
    - intros gap (w & Hw%A & H)%Hnear. exists w. now rewrite same_risk.
  Qed.

  Lemma same_near_optima (wanted implied : nat -> Prop) :
    (forall z, wanted z -> implied z) ->
    near_optima_predict Q p wanted -> near_optima_predict P p implied.
  Proof.
    intros Himplies (least & Hleast%same_infimum & gap & Hgap & H).
    exists least. split; [easy |]. exists gap. split; [easy |].
    intros w z Hw%A Hnear Hfirst%same_predicts. rewrite same_risk in Hnear. eauto.
  Qed.

  Theorem same_consistent : consistent Q p -> consistent P p.
  Proof. apply same_near_optima. intros z. apply same_bayes. Qed.

  Theorem same_inconsistent : inconsistent Q p -> inconsistent P p.
  Proof. apply same_near_optima. intros z. now rewrite same_bayes. Qed.

  Theorem same_bound constant exponent :
    regret_bound Q p constant exponent -> regret_bound P p constant exponent.
  Proof.
    intros (least & Hleast%same_infimum & H). exists least. split; [easy |].
    intros w z best Hw Hfirst Hbest. unfold regret.
    rewrite same_risk, (same_expected_cost z (proj1 Hfirst)), (same_expected_cost _ (proj1 Hbest)).
    apply H; [now apply A | now apply same_predicts | now apply same_bayes].
  Qed.
End Agreeing.
