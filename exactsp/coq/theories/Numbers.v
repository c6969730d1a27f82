(* Rational bounds on exp and ln, good to about `bits` bits after the point. Where exp exceeds 1
   its error is relative. The bounds on exp 0 and ln 1 are exact. *)

From Coq Require Import Lia Lra Psatz QArith Qreals Qround Reals.
Local Open Scope R_scope.

Lemma Q2R_integer n : Q2R (inject_Z n) = IZR n.
Proof. unfold Q2R. cbn. lra. Qed.

Lemma Q2R_inverse c : 0 < Q2R c -> Q2R (/ c) = / Q2R c.
Proof. intros H. apply Q2R_inv. intros E%Qeq_eqR. lra. Qed.

Lemma at_most_R a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. now intros H%Qle_bool_iff%Qle_Rle. Qed.

Definition less (a b : Q) := negb (Qle_bool b a).

Lemma less_R a b : less a b = true -> Q2R a < Q2R b.
Proof.
  unfold less. intros H. apply Qlt_Rlt, Qnot_le_lt. intros E%Qle_bool_iff. now rewrite E in H.
Qed.

Lemma exp_monotone a b : a <= b -> exp a <= exp b.
Proof. intros [H | ->]; [now apply Rlt_le, exp_increasing | lra]. Qed.

Lemma exp_twice t : exp (2 * t) = exp t * exp t.
Proof. rewrite <- exp_plus. f_equal. lra. Qed.

Lemma ln_monotone a b : 0 < a -> a <= b -> ln a <= ln b.
Proof. intros Ha [H | ->]; [now apply Rlt_le, ln_increasing | lra]. Qed.

(** * Rounding *)

Definition scaled (unit : positive) (x : Q) := Qfloor (inject_Z (Zpos unit) * x).
Definition round_down (bits : positive) (x : Q) := Qred (scaled (2 ^ bits) x # 2 ^ bits).
Definition round_up bits (x : Q) := (- round_down bits (- x))%Q.

Lemma scaled_spec unit x : IZR (scaled unit x) <= IZR (Zpos unit) * Q2R x < IZR (scaled unit x) + 1.
Proof.
  rewrite <- plus_IZR, <- !Q2R_integer, <- Q2R_mult.
  split; [apply Qle_Rle, Qfloor_le | apply Qlt_Rlt, Qlt_floor].
Qed.

Lemma Q2R_fraction n d : Q2R (n # d) * IZR (Zpos d) = IZR n /\ 0 < IZR (Zpos d).
Proof. assert (0 < IZR (Zpos d)) by now apply IZR_lt. unfold Q2R. cbn. split; [field |]; lra. Qed.

Lemma round_down_le bits x : Q2R (round_down bits x) <= Q2R x.
Proof.
  unfold round_down. rewrite (Qeq_eqR _ _ (Qred_correct _)).
  destruct (scaled_spec (2 ^ bits) x) as [H _].
  destruct (Q2R_fraction (scaled (2 ^ bits) x) (2 ^ bits)). nra.
Qed.

Lemma round_up_ge bits x : Q2R x <= Q2R (round_up bits x).
Proof. pose proof (round_down_le bits (- x)). unfold round_up. rewrite Q2R_opp in *. lra. Qed.

(** * exp x is exp (x / 2 ^ k) squared k times, in integers that stand for multiples of 4 ^ - k *)

Section Squaring.
  Variable places : positive.
  Let unit := IZR (Zpos (2 ^ places)).

  Definition square (m : Z) := Z.shiftr (Z.square m) (Zpos places).

  Lemma square_spec m : unit * IZR (square m) <= IZR m * IZR m < unit * IZR (Z.succ (square m)).
  Proof.
    unfold square, unit. rewrite Z.shiftr_div_pow2, Z.square_spec, <- Pos2Z.inj_pow by easy.
    rewrite <- !mult_IZR.
    split; [now apply IZR_le, Z.mul_div_le | now apply IZR_lt, Z.mul_succ_div_gt].
  Qed.

  Lemma iterated (holds : Z -> R -> Prop) step m t k :
    (forall m e, 0 < e -> holds m e -> holds (step m) (e * e)) ->
    holds m (exp t) -> holds (Pos.iter step m k) (exp (IZR (Zpos (2 ^ k)) * t)).
  Proof.
    intros Hstep H. induction k using Pos.peano_ind.
    - change (holds (step m) (exp (2 * t))). rewrite exp_twice. auto using exp_pos.
    - rewrite Pos.iter_succ, Pos.pow_succ_r, Pos2Z.inj_mul, mult_IZR, Rmult_assoc, exp_twice.
      auto using exp_pos.
  Qed.

  Lemma squares_below m t k : 0 <= IZR m <= unit * exp t ->
    0 <= IZR (Pos.iter square m k) <= unit * exp (IZR (Zpos (2 ^ k)) * t).
  Proof.
    apply (iterated (fun m e => 0 <= IZR m <= unit * e)). clear. intros m e _ H.
    assert (0 < unit) by now apply IZR_lt. destruct (square_spec m) as [Hlow _]. split.
    - apply IZR_le, Z.shiftr_nonneg. rewrite Z.square_spec. apply Z.square_nonneg.
    - apply Rmult_le_reg_l with unit; nra.
  Qed.

  Lemma squares_above m t k : unit * exp t <= IZR m ->
    unit * exp (IZR (Zpos (2 ^ k)) * t) <= IZR (Pos.iter (fun m => Z.succ (square m)) m k).
  Proof.
    apply (iterated (fun m e => unit * e <= IZR m)). clear. intros m e He H.
    assert (0 < unit) by now apply IZR_lt. destruct (square_spec m) as [_ Hhigh].
    assert (0 < unit * e) by nra. apply Rmult_le_reg_l with unit; nra.
  Qed.
End Squaring.

Definition magnitude (x : Q) := Z.to_pos (Z.abs (scaled 1 x) + 1).
Definition halvings bits (x : Q) := (bits + 2 * Pos.size (magnitude x))%positive.

Definition exp_below bits (x : Q) : Q :=
  let k := halvings bits x in
  let start := Z.max 0 (Zpos (2 ^ (k + k)) + scaled (2 ^ k) x) in
  round_down bits (Pos.iter (square (k + k)) start k # 2 ^ (k + k)).

Definition exp_above bits (x : Q) : Q :=
  let k := halvings bits x in
  let start := (Zpos (2 ^ (k + k)) + scaled (2 ^ k) x + 1 + 2 * Zpos (magnitude x) ^ 2)%Z in
  if Qeq_bool x 0 then 1%Q
  else round_up bits (Pos.iter (fun m => Z.succ (square (k + k) m)) start k # 2 ^ (k + k)).

Lemma unit_squared k : IZR (Zpos (2 ^ (k + k))) = IZR (Zpos (2 ^ k)) * IZR (Zpos (2 ^ k)).
Proof. now rewrite <- mult_IZR, !Pos2Z.inj_pow, Pos2Z.inj_add, Z.pow_add_r. Qed.

Lemma magnitude_spec bits x : let a := IZR (Zpos (magnitude x)) in
  - a <= Q2R x <= a /\ 2 * a <= IZR (Zpos (2 ^ halvings bits x)).
Proof.
  split.
  - pose proof (scaled_spec 1 x). unfold magnitude. rewrite Z2Pos.id, plus_IZR, abs_IZR by lia.
    unfold Rabs. destruct Rcase_abs; lra.
  - rewrite <- mult_IZR. apply IZR_le. pose proof (Pos.size_gt (magnitude x)) as H.
    apply Z.le_trans with (Zpos (2 ^ Pos.succ (Pos.size (magnitude x)))).
    + rewrite Pos.pow_succ_r. lia.
    + rewrite !Pos2Z.inj_pow. apply Z.pow_le_mono_r; unfold halvings; lia.
Qed.

Lemma exp_near_zero t : t <= 1 / 2 -> exp t <= 1 + t + 2 * (t * t).
Proof.
  intros Ht. pose proof (exp_ineq1_le (- t)). pose proof (exp_pos t).
  assert (exp t * exp (- t) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  assert (exp t * (1 - t) <= 1) by nra. assert (0 <= t * t * (1 - 2 * t)) by nra.
  apply Rmult_le_reg_r with (1 - t); lra.
Qed.

Theorem exp_below_le bits x : Q2R (exp_below bits x) <= exp (Q2R x).
Proof.
  eapply Rle_trans; [apply round_down_le |]. generalize (halvings bits x). intros k.
  set (start := Z.max _ _). set (h := IZR (Zpos (2 ^ k))). assert (0 < h) by now apply IZR_lt.
  set (t := Q2R x / h). assert (Hx : Q2R x = h * t) by (unfold t; field; lra).
  destruct (squares_below (k + k) start t k) as [_ Hend].
  - split; [apply IZR_le; lia |]. rewrite unit_squared. destruct (scaled_spec (2 ^ k) x) as [Hn _].
    fold h in Hn |- *. rewrite Hx in Hn. assert (0 < h * h) by nra.
    unfold start. apply Z.max_case.
    + pose proof (exp_pos t). nra.
    + rewrite plus_IZR, unit_squared. fold h. pose proof (exp_ineq1_le t). nra.
  - destruct (Q2R_fraction (Pos.iter (square (k + k)) start k) (2 ^ (k + k))) as [E Hunit].
    rewrite Hx. rewrite <- E, Rmult_comm in Hend. now apply Rmult_le_reg_l in Hend.
Qed.

Theorem exp_above_ge bits x : exp (Q2R x) <= Q2R (exp_above bits x).
Proof.
  unfold exp_above. destruct (Qeq_bool x 0) eqn:Null.
  { rewrite (Qeq_eqR _ _ (Qeq_bool_eq _ _ Null)), RMicromega.Q2R_0, exp_0. lra. }
  eapply Rle_trans; [| apply round_up_ge]. destruct (magnitude_spec bits x) as [Ha Hh].
  revert Hh. generalize (halvings bits x). intros k Hh. set (start := (_ + 2 * _)%Z).
  set (h := IZR (Zpos (2 ^ k))) in *. assert (0 < h) by now apply IZR_lt.
  set (t := Q2R x / h). assert (Hx : Q2R x = h * t) by (unfold t; field; lra).
  pose proof (squares_above (k + k) start t k) as Hend. fold h in Hend. rewrite <- Hx in Hend.
  set (m := Pos.iter _ _ _) in *. destruct (Q2R_fraction m (2 ^ (k + k))) as [E Hunit].
  apply (Rmult_le_reg_l _ _ _ Hunit). rewrite (Rmult_comm _ (Q2R _)), E. apply Hend.
  unfold start. rewrite Z.pow_2_r, !plus_IZR, !mult_IZR, unit_squared.
  destruct (scaled_spec (2 ^ k) x) as [_ Hn]. fold h in Hn |- *. rewrite Hx in Hn, Ha.
  clearbody t h. clear - Ha Hh Hn H. set (a := IZR (Zpos (magnitude x))) in *.
  assert (Ht : t <= 1 / 2) by (clear Hn; nra).
  assert (h * t * (h * t) <= a * a) by (clear - Ha; nra).
  apply exp_near_zero, (Rmult_le_compat_l (h * h)) in Ht; [lra | clear - H; nra].
Qed.

(** * ln q, by a step of Newton's method from any guess y *)

Definition step_below bits (q y : Q) := round_down bits (y + 1 - exp_above bits y / q).
Definition step_above bits (q y : Q) :=
  let e := exp_below bits y in if less 0 e then round_up bits (y - 1 + q / e) else q.

(* For q above 1, to half the bits. *)
Fixpoint guess (bits : positive) (q : Q) : Q :=
  match bits with
  | xH => 355 * Z.log2 (Qfloor q) + 177 # 512
  | xO half | xI half => step_below (half + 4) q (guess half q)
  end.

Definition ln_below bits (q : Q) : Q :=
  match (q ?= 1)%Q with
  | Eq => 0
  | Gt => step_below bits q (guess bits q)
  | Lt => - step_above bits (/ q) (guess bits (/ q))
  end.
Definition ln_above bits (q : Q) : Q := - ln_below bits (/ q).

Lemma ln_tangent q y : 0 < q -> ln q <= y - 1 + q / exp y.
Proof.
  intros Hq. pose proof (exp_ineq1_le (ln q + - y)) as H.
  rewrite exp_plus, exp_Ropp, exp_ln in H by easy. lra.
Qed.

Lemma step_below_le bits q y : 0 < Q2R q -> Q2R (step_below bits q y) <= ln (Q2R q).
Proof.
  intros Hq. eapply Rle_trans; [apply round_down_le |]. unfold Qdiv.
  rewrite Q2R_minus, Q2R_plus, Q2R_mult, Q2R_inverse by easy.
  pose proof (ln_tangent (exp (Q2R y)) (ln (Q2R q)) (exp_pos _)) as H.
  rewrite ln_exp, exp_ln in H by easy. apply Rinv_0_lt_compat, Rlt_le in Hq.
  pose proof (Rmult_le_compat_r _ _ _ Hq (exp_above_ge bits y)). lra.
Qed.

Lemma step_above_ge bits q y : 0 < Q2R q -> ln (Q2R q) <= Q2R (step_above bits q y).
Proof.
  intros Hq. unfold step_above. pose proof (exp_below_le bits y) as He.
  destruct (less _ _) eqn:Hpos; [| pose proof (ln_tangent _ 0 Hq); rewrite exp_0 in *; lra].
  apply less_R in Hpos. rewrite RMicromega.Q2R_0 in Hpos.
  eapply Rle_trans; [| apply round_up_ge]. unfold Qdiv.
  rewrite Q2R_plus, Q2R_minus, Q2R_mult, Q2R_inverse by easy.
  apply (ln_monotone _ _ Hpos) in He. rewrite ln_exp in He.
  pose proof (ln_tangent _ (ln (Q2R (exp_below bits y))) Hq) as H. rewrite exp_ln in H by easy. lra.
Qed.

Theorem ln_below_le bits q : 0 < Q2R q -> Q2R (ln_below bits q) <= ln (Q2R q).
Proof.
  intros Hq. unfold ln_below. destruct (Qcompare_spec q 1) as [->%Qeq_eqR | _ | _].
  - rewrite RMicromega.Q2R_1, ln_1. lra.
  - pose proof (step_above_ge bits (/ q) (guess bits (/ q))) as H.
    rewrite Q2R_inverse, ln_Rinv in H by easy. specialize (H (Rinv_0_lt_compat _ Hq)).
    rewrite Q2R_opp. lra.
  - now apply step_below_le.
Qed.

Theorem ln_above_ge bits q : 0 < Q2R q -> ln (Q2R q) <= Q2R (ln_above bits q).
Proof.
  intros Hq. pose proof (ln_below_le bits (/ q)) as H. rewrite Q2R_inverse, ln_Rinv in H by easy.
  specialize (H (Rinv_0_lt_compat _ Hq)). unfold ln_above. rewrite Q2R_opp. lra.
Qed.
