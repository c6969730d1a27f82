(* How far a loss falls along a line on which its curvature is bounded. *)

From Coq Require Import Bool FunctionalExtensionality List Lra Psatz QArith Qminmax Qreals Reals.
Require Import Sums Meaning Hoeffding Numbers Convex Duality Subgradients.
Import ListNotations.
Local Open Scope R_scope.

(** * Functions of one variable *)

(* In Taylor's remainder, convexity puts 2/3 of the weight on one end and 1/3 on the other. *)
Lemma exp_remainder h : exp h <= 1 + h + h ^ 2 / 6 * (2 + exp h).
Proof.
  set (f v := exp v - 1 - v - v * v * (2 + exp v) * / 6).
  set (f' v := exp v - 1 - (4 * v + (2 * v + v * v) * exp v) * / 6).
  set (f'' v := (exp v * (4 - 4 * v - v * v) - 4) / 6).
  enough (H : f (0 + h) <= f 0 + h * f' 0 + 0 * h ^ 2 / 2).
  { unfold f, f' in H. rewrite Rplus_0_l, exp_0 in H. lra. }
  assert (D : forall v, derivable_pt_lim f v (f' v) /\ derivable_pt_lim f' v (f'' v)).
  { intros v. split; (eapply same_slope; [unfold f, f' |]);
      repeat first [ apply derivable_pt_lim_const | apply derivable_pt_lim_id
                   | apply derivable_pt_lim_exp | apply derivable_pt_lim_minus
                   | apply derivable_pt_lim_plus | apply derivable_pt_lim_mult ];
      unfold f', f''; cbn; field. }
  apply taylor; [apply D |]. intros u v [Huv | ->]; [| lra].
  destruct (MVT_cor2 f' f'' u v Huv) as (c & -> & _); [intros; apply D |].
  apply Rmult_le_compat_r; [lra |]. clear. unfold f''.
  assert (exp c * exp (- c) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  pose proof (exp_ineq1_le (- c)). pose proof (exp_pos c). pose proof (pow2_ge_0 c). nra.
Qed.

Lemma hinge_remainder t h : Rmax 0 (t + h) ^ 2 <= Rmax 0 t ^ 2 + 2 * Rmax 0 t * h + h ^ 2.
Proof. unfold Rmax. destruct Rle_dec, Rle_dec; nra. Qed.

(* The risk F falls at first with the slope D. Its exps sum to E, which is at most B where F is
   no higher than at the start, and their squared rates are at most A. *)
Section Line.
  Variables (F E : R -> R) (D M A B share : R).
  Hypotheses (HD : 0 < D) (HA : 0 <= A) (Hshare : 0 < share).
  Hypothesis Hstep :
    forall s, F s <= F 0 - s * D + s ^ 2 / 2 * M + s ^ 2 * A / 6 * (2 * E 0 + E s).
  Hypothesis Hexps : A = 0 \/ continuity E /\ forall s, share * (E s - B) <= F s - F 0.

  Lemma exps_stay_small s : 0 < s -> s * (M + A * B) <= D -> A * E 0 <= A * B /\ A * E s <= A * B.
  Proof.
    intros Hs Hshort. destruct HA as [HA' | <-]; [| lra].
    destruct Hexps as [| [Hcontinuous Htame]]; [lra |].
    assert (Hstart : E 0 <= B) by (specialize (Htame 0); clear - Htame Hshare; nra).
    split; apply Rmult_le_compat_l; try lra. apply Rnot_lt_le. intros Hover.
    (* Otherwise E is just above B somewhere, although F has fallen there. *)
    assert (exists e, 0 < e < E s - B /\ e * (s * A) <= D) as (e & He & Hsmall).
    { assert (HsA : 0 < s * A) by now apply Rmult_lt_0_compat.
      exists (Rmin ((E s - B) / 2) (D / (s * A))). pose proof (Rdiv_lt_0_compat _ _ HD HsA).
      split; [unfold Rmin; destruct Rle_dec; lra |].
      replace D with (D / (s * A) * (s * A)) at 2 by (field; lra).
      apply Rmult_le_compat_r, Rmin_r. lra. }
    destruct (IVT (fun u => E u - (B + e)) 0 s) as (u & Hu & Hat); try lra.
    { apply continuity_minus; [easy | now apply continuity_const]. }
    specialize (Htame u). specialize (Hstep u). replace (E u) with (B + e) in * by lra.
    assert (Hu' : u * (M + A * B) <= D).
    { clear - Hu Hshort HD. destruct (Rlt_dec 0 (M + A * B)); nra. }
    assert (He' : e * A * u <= D) by (assert (0 < e * A) by nra; clear - H Hu Hsmall; nra).
    assert (0 <= u * (D - u * (M + A * B))) by (apply Rmult_le_pos; lra).
    assert (0 <= u * (D - e * A * u)) by (apply Rmult_le_pos; lra).
    assert (0 <= u ^ 2 * A * (B - E 0)) by (repeat apply Rmult_le_pos; lra).
    assert (0 <= u * D) by (apply Rmult_le_pos; lra).
    assert (0 < share * e) by (apply Rmult_lt_0_compat; lra). lra.
  Qed.

  Theorem falls m : (forall s, m <= F s) -> 0 < M + A * B /\ D ^ 2 <= 2 * (M + A * B) * (F 0 - m).
  Proof.
    intros Hm. set (bend := M + A * B).
    assert (H : forall s, 0 < s -> s * bend <= D -> s * D - s ^ 2 / 2 * bend <= F 0 - m).
    { intros s Hs [? ?]%exps_stay_small; [| easy]. pose proof (Hstep s). pose proof (Hm s).
      assert (0 <= s ^ 2 * (3 * A * B - 2 * A * E 0 - A * E s));
        [apply Rmult_le_pos; [apply pow2_ge_0 |] | unfold bend]; lra. }
    specialize (Hm 0). clearbody bend. clear - H HD Hm. destruct (Rlt_dec 0 bend) as [Hbend |].
    - split; [easy |]. specialize (H _ (Rdiv_lt_0_compat _ _ HD Hbend)).
      assert (Hs : D / bend * bend = D) by (field; lra). revert H Hs.
      generalize (D / bend). intros s H <-. specialize (H (Rle_refl _)). nra.
    - assert (Hs : 0 < (F 0 - m + 1) / D) by (apply Rdiv_lt_0_compat; lra). specialize (H _ Hs).
      assert (Hfar : (F 0 - m + 1) / D * D = F 0 - m + 1) by (field; lra). revert H Hs Hfar.
      generalize ((F 0 - m + 1) / D). intros s H Hs Hfar.
      assert (Hflat : s * bend <= 0) by nra. specialize (H ltac:(lra)). nra.
  Qed.
End Line.

Lemma continuity_sum {A} (f : A -> R -> R) l :
  (forall a, In a l -> continuity (f a)) -> continuity (fun s => sum (fun a => f a s) l).
Proof.
  induction l as [| a l IH]; intros H; [now apply continuity_const |].
  apply (continuity_plus (f a)); auto with datatypes.
Qed.

(** * Terms and losses *)

Definition exp_part w (t : term) := match fst t with Exp => term_value w t | _ => 0 end.
Definition is_constraint (t : term) := match fst t with NonPositive | Zero => true | _ => false end.

Section Direction.
  Variables (direction : list Q) (steepest : Q).  (* at least the squared rate of each exp *)

  Definition moved (w : nat -> R) s i := w i - s * Q2R (nth i direction 0%Q).
  Definition rate (f : form) :=
    total (map (fun e => match fst e with Var i => snd e * nth i direction 0 | _ => 0 end)%Q f).

  Lemma value_moved w s f : value (moved w s) f = value w f - s * Q2R (rate f).
  Proof.
    unfold rate, value. rewrite total_sum, Rmult_comm, <- sum_scale, <- sum_minus. apply sum_ext.
    intros [[] c] _; cbn [fst snd worth]; unfold moved; rewrite ?Q2R_mult; lra.
  Qed.

  Definition extreme pick (t : term) := fold_right pick (rate (hd [] (snd t))) (map rate (snd t)).
  Definition curvature (t : term) : Q :=
    let low := extreme Qmin t in let high := extreme Qmax t in
    match fst t with
    | LogSumExp => (high - low) * (high - low) * (1 # 4)
    | Square | SquaredHinge => 2 * low * low
    | _ => 0
    end.

  (* The line crosses no kink of the term, and stays in its domain. *)
  Definition smooth (t : term) :=
    let low := extreme Qmin t in let high := extreme Qmax t in
    forallb (fun o => Qle_bool low (rate o) && Qle_bool (rate o) high) (snd t) &&
    match t with
    | (_, []) => false
    | (LogSumExp, _) => true
    | (Maximum, _) | (SquaredHinge, _) | (Square, [_]) => Qle_bool high low
    | (Exp, _) => Qle_bool high low && Qle_bool (low * low) steepest
    | (NonPositive, _) | (Zero, _) => Qle_bool high low && Qeq_bool low 0
    | _ => false
    end.

  Definition term_slope w (t : term) :=
    sum (fun o => Q2R (rate o) * slope (fst t) (options_at w t) (value w o)) (snd t).

  Lemma smooth_rates t : smooth t = true -> snd t <> [] /\
    forall o, In o (snd t) -> Q2R (extreme Qmin t) <= Q2R (rate o) <= Q2R (extreme Qmax t).
  Proof.
    intros [H Hatom]%andb_prop. split; [now destruct t as [[] []] |].
    rewrite forallb_forall in H. now intros o [?%at_most_R ?%at_most_R]%H%andb_prop.
  Qed.

  Lemma smooth_shifts t w : smooth t = true -> fst t <> LogSumExp ->
    let a := Q2R (extreme Qmin t) in
    (forall s, options_at (moved w s) t = map (fun u => u + - (s * a)) (options_at w t)) /\
    term_slope w t = sum (slope (fst t) (options_at w t)) (options_at w t) * a.
  Proof.
    intros H Hatom a. destruct (smooth_rates t H) as [_ Hrates].
    assert (Hflat : Qle_bool (extreme Qmax t) (extreme Qmin t) = true).
    { apply andb_prop in H as [_ H].
      destruct t as [[] [| ? []]]; try easy; now apply andb_prop in H. }
    apply at_most_R in Hflat. split.
    - intros s. unfold options_at. rewrite map_map. apply map_ext_in. intros o Ho%Hrates.
      rewrite value_moved. now replace (Q2R (rate o)) with a by (unfold a; lra).
    - unfold options_at at 2. rewrite sum_map, <- sum_scale. apply sum_ext. intros o Ho%Hrates.
      replace (Q2R (rate o)) with a by (unfold a; lra). ring.
  Qed.

  Lemma options_exist w (t : term) : snd t <> [] -> options_at w t <> [].
  Proof. now destruct t as [? []]. Qed.

  Lemma softmax_step options w s : let t := (LogSumExp, options) in smooth t = true ->
    term_value (moved w s) t <= term_value w t - s * term_slope w t + s ^ 2 / 2 * Q2R (curvature t).
  Proof.
    intros t [Hsome Hrates]%smooth_rates.
    pose proof (hoeffding _ (value w) _ _ _ s Hsome Hrates) as H.
    rewrite (sum_ext _ (fun o => Q2R (rate o) * slope LogSumExp (options_at w t) (value w o))) in H.
    - unfold term_value, curvature, term_slope, options_at, Softmax.normaliser, sum in *.
      cbn [t fst snd atom_value] in *. unfold log_sum_exp. rewrite !map_map, !Q2R_mult, Q2R_minus.
      rewrite (map_ext _ _ (fun o => f_equal exp (value_moved w s o))). lra.
    - intros o _. cbn [slope]. rewrite softmax_ratio by now apply options_exist.
      unfold options_at. rewrite sum_map. apply Rmult_comm.
  Qed.

  Theorem term_step t w s : smooth t = true ->
    term_value (moved w s) t <= term_value w t - s * term_slope w t + s ^ 2 / 2 * Q2R (curvature t)
      + s ^ 2 * Q2R steepest / 6 * (2 * exp_part w t + exp_part (moved w s) t).
  Proof.
    intros H. pose proof (options_exist w t (proj1 (smooth_rates t H))) as Hsome.
    pose proof (smooth_shifts t w H) as Hshift. destruct t as [[] options].
    { pose proof (softmax_step options w s H). cbn [exp_part fst]. lra. }
    all: destruct Hshift as [Hmoved ->]; [easy |]; apply andb_prop in H as [_ H];
      unfold exp_part, term_value, curvature; cbn [fst atom_value];
      rewrite ?Hmoved, ?slopes_total, ?maximum_shift, ?Q2R_mult by easy; cbn [steepness]; try lra.
    - destruct options; [easy |]. apply andb_prop in H as [_ H%at_most_R]. rewrite Q2R_mult in H.
      revert H. generalize (Q2R (extreme Qmin (Exp, f :: options))). intros a H. rewrite exp_plus.
      set (top := exp (maximum _)). assert (0 < top) by apply exp_pos.
      pose proof (exp_pos (- (s * a))). pose proof (exp_remainder (- (s * a))).
      assert (0 <= s ^ 2 * (Q2R steepest - a * a) * (2 + exp (- (s * a)))) as Hsteep.
      { apply Rmult_le_pos; [apply Rmult_le_pos; [apply pow2_ge_0 |] |]; lra. }
      clearbody top. clear Hmoved. nra.
    - destruct options as [| o []]; try easy.
      cbn [options_at snd map entry nth sum fold_right slope].
      lra.
    - rewrite !maximum_cons, maximum_shift by (easy || now intros ?%map_eq_nil).
      set (a := Q2R (extreme _ _)).
      pose proof (hinge_remainder (maximum (options_at w (SquaredHinge, options))) (- (s * a))).
      lra.
  Qed.

  Lemma still_allowed t w s :
    negb (is_constraint t) || smooth t = true -> term_allows w t -> term_allows (moved w s) t.
  Proof.
    unfold term_allows. intros H.
    destruct (is_constraint t) eqn:Hatom; [| now destruct t as [[] ?]].
    destruct (smooth_shifts t w H) as [-> _]; [now destruct t as [[] ?] |].
    rewrite (Q2R_null (extreme Qmin t)), (map_ext _ (fun u => u)), map_id; [easy | intros; lra |].
    apply andb_prop in H as [_ H]. destruct t as [[] []]; try easy; now apply andb_prop in H.
  Qed.

  Lemma exp_part_continuous t w : smooth t = true -> continuity (fun s => exp_part (moved w s) t).
  Proof.
    intros H. unfold exp_part, term_value.
    destruct (fst t) eqn:Hatom; try now apply continuity_const.
    destruct (smooth_shifts t w H) as [Hmoved _]; [congruence |].
    erewrite functional_extensionality; cycle 1.
    - intros s. cbn [atom_value]. rewrite Hmoved, maximum_shift; [reflexivity |].
      now apply options_exist, smooth_rates.
    - generalize (maximum (options_at w t)) (Q2R (extreme Qmin t)). intros. reg.
  Qed.
End Direction.
