(* How far a function can rise above its tangent: Taylor's inequality and Hoeffding's lemma. *)

From Coq Require Import List Lra Psatz Reals.
Require Import Sums Softmax.
Local Open Scope R_scope.

Lemma same_slope f x a b : derivable_pt_lim f x a -> a = b -> derivable_pt_lim f x b.
Proof. now intros H <-. Qed.

Lemma line_slope a b x : derivable_pt_lim (fun u => a - u * b) x (- b).
Proof.
  eapply same_slope; [apply derivable_pt_lim_minus, derivable_pt_lim_mult |].
  - apply derivable_pt_lim_const.
  - apply derivable_pt_lim_id.
  - apply derivable_pt_lim_const.
  - cbn. ring.
Qed.

Theorem taylor (f f' : R -> R) curvature :
  (forall u, derivable_pt_lim f u (f' u)) ->
  (forall u v, u <= v -> f' v - f' u <= curvature * (v - u)) ->
  forall u s, f (u + s) <= f u + s * f' u + curvature * s ^ 2 / 2.
Proof.
  intros Hf Hrise u s.
  set (above v := f v - v * (f' u - curvature * u + v * (curvature / 2))).
  set (slope v := f' v - f' u - curvature * (v - u)).
  assert (D : forall v, derivable_pt_lim above v (slope v)).
  { intros v. eapply same_slope.
    - apply derivable_pt_lim_minus, derivable_pt_lim_mult, derivable_pt_lim_plus,
        derivable_pt_lim_mult;
        [apply Hf | apply derivable_pt_lim_id | apply derivable_pt_lim_const
        | apply derivable_pt_lim_id | apply derivable_pt_lim_const].
    - unfold slope. cbn. field. }
  enough (above (u + s) <= above u) by (unfold above in *; lra).
  destruct (Rtotal_order s 0) as [Hs | [-> | Hs]]; [| rewrite Rplus_0_r; lra |].
  - destruct (MVT_cor2 above slope (u + s) u) as (c & E & ?); [lra | easy |].
    assert (0 <= slope c) by (pose proof (Hrise c u); unfold slope; lra). nra.
  - destruct (MVT_cor2 above slope u (u + s)) as (c & E & ?); [lra | easy |].
    assert (slope c <= 0) by (pose proof (Hrise u c); unfold slope; lra). nra.
Qed.

Section Hoeffding.
  Context {A : Type} (l : list A) (t a : A -> R).

  Definition moment n s := sum (fun i => exp (t i - s * a i) * a i ^ n) l.

  Lemma moment_slope n s : derivable_pt_lim (moment n) s (- moment (S n) s).
  Proof.
    unfold moment. induction l as [| i others IH].
    - eapply same_slope; [apply (derivable_pt_lim_const 0) | cbn; ring].
    - eapply same_slope; [apply derivable_pt_lim_plus; [apply derivable_pt_lim_mult | exact IH] |].
      + apply (derivable_pt_lim_comp _ exp); [apply line_slope | apply derivable_pt_lim_exp].
      + apply derivable_pt_lim_const.
      + rewrite sum_cons. cbn [pow]. ring.
  Qed.

  Lemma moment_zero s : moment 0 s = normaliser l (fun i => t i - s * a i).
  Proof. apply sum_ext. intros. ring. Qed.

  Hypothesis Hl : l <> nil.

  Lemma moment_pos s : 0 < moment 0 s.
  Proof.
    rewrite moment_zero. destruct l as [| i others]; [easy |].
    apply (normaliser_pos _ _ i). now left.
  Qed.

  Variables lo hi : R.
  Hypothesis Ha : forall i, In i l -> lo <= a i <= hi.

  (* Popoviciu's inequality. *)
  Lemma variance_small s :
    moment 2 s / moment 0 s - (moment 1 s / moment 0 s) ^ 2 <= (hi - lo) ^ 2 / 4.
  Proof.
    assert (H : moment 2 s + moment 0 s * (lo * hi) <= moment 1 s * (lo + hi)).
    { unfold moment. rewrite <- !sum_scale, <- sum_plus. apply sum_le. intros i Hi%Ha.
      assert (0 <= exp (t i - s * a i) * ((a i - lo) * (hi - a i))); [| lra].
      repeat apply Rmult_le_pos; [apply Rlt_le, exp_pos | lra ..]. }
    pose proof (moment_pos s) as Hpos.
    apply (Rmult_le_compat_r (/ moment 0 s)) in H; [| now apply Rlt_le, Rinv_0_lt_compat].
    pose proof (Rinv_r _ (Rgt_not_eq _ _ Hpos)) as E%(Rmult_eq_compat_r (lo * hi)).
    pose proof (pow2_ge_0 (moment 1 s / moment 0 s - (lo + hi) / 2)). lra.
  Qed.

  Lemma mean_rises u v : u <= v ->
    - (moment 1 v / moment 0 v) - - (moment 1 u / moment 0 u) <= (hi - lo) ^ 2 / 4 * (v - u).
  Proof.
    intros [Huv | ->]; [| lra].
    destruct (MVT_cor2 (fun s => - (moment 1 s / moment 0 s))
      (fun s => moment 2 s / moment 0 s - (moment 1 s / moment 0 s) ^ 2) u v Huv) as (c & -> & _).
    - intros s _. pose proof (moment_pos s). eapply same_slope.
      + apply derivable_pt_lim_opp, derivable_pt_lim_div; [apply moment_slope .. | lra].
      + unfold Rsqr. field. lra.
    - apply Rmult_le_compat_r; [lra | apply variance_small].
  Qed.
End Hoeffding.

Theorem hoeffding {A} (l : list A) (t a : A -> R) lo hi s :
  l <> nil -> (forall i, In i l -> lo <= a i <= hi) ->
  ln (normaliser l (fun i => t i - s * a i)) <=
  ln (normaliser l t) - s * sum (fun i => softmax l t i * a i) l + s ^ 2 * (hi - lo) ^ 2 / 8.
Proof.
  intros Hl Ha. set (m := moment l t a).
  assert (D : forall u, derivable_pt_lim (fun u => ln (m 0%nat u)) u (- (m 1%nat u / m 0%nat u))).
  { intros u. eapply same_slope; [apply (derivable_pt_lim_comp _ ln) |].
    - apply moment_slope.
    - now apply derivable_pt_lim_ln, moment_pos.
    - unfold m, Rdiv. ring. }
  pose proof (taylor _ _ _ D (mean_rises l t a Hl lo hi Ha) 0 s) as H. cbn beta in H.
  assert (Start : m 0%nat 0 = normaliser l t).
  { apply sum_ext. intros. rewrite Rmult_0_l, Rminus_0_r. ring. }
  assert (Mean : m 1%nat 0 / normaliser l t = sum (fun i => softmax l t i * a i) l).
  { unfold m, moment, softmax, Rdiv. rewrite <- sum_scale. apply sum_ext.
    intros. rewrite Rmult_0_l, Rminus_0_r. ring. }
  rewrite Start, Mean, Rplus_0_l in H. unfold m in H. rewrite moment_zero in H. lra.
Qed.
