(* The derivative of an expression: from the left, and from both sides where it has no kink. *)

From Coq Require Import Bool FunctionalExtensionality Lra QArith Qreals Reals.
Require Import Meaning Numbers Expressions Intervals Identities Slopes.
Local Open Scope R_scope.

(** * The unary functions *)

Definition outer fn a :=
  match fn with
  | Neg => Num (-1)
  | Inv => Apply Neg (Apply Inv (Apply (Pow 2) a))
  | Pow n => Mul (Num (Z.of_nat n)) (Apply (Pow (pred n)) a)
  | Power q =>
      Mul (Ratio q) (if less 1 q then Apply (Power (q - 1)) a else Mul (Apply fn a) (Apply Inv a))
  | Exp => Apply Exp a
  | Ln => Apply Inv a
  | Gap => Num 0
  end.

Definition differentiable B fn a :=
  match fn with
  | Neg | Pow _ | Exp => true
  | Inv => nonzero_on B a
  | Power q => if less 1 q then nonnegative_on B a else positive_on B a
  | Ln => positive_on B a
  | Gap => false
  end.

Lemma power_slope t e : 0 < t -> slope_in anywhere (fun y => power y e) t (e * power t (e - 1)).
Proof.
  intros Ht. rewrite power_positive by easy.
  apply (slope_local _ _ (fun y => Rpower y e) _ _ t); trivial.
  - now apply derivative_slope, derivable_pt_lim_power.
  - now apply power_positive.
  - intros y _ Hy. apply power_positive. lra.
Qed.

Lemma power_slope_at_0 e : 1 < e -> slope_in anywhere (fun y => power y e) 0 (e * power 0 (e - 1)).
Proof.
  intros He. exists (fun y => power y (e - 1)). rewrite !(power_null 0) by lra.
  repeat split; [| lra | intros y _; rewrite (power_lowered y e); lra].
  apply continuous_spec. intros eps Heps. exists (Rpower eps (/ (e - 1))). split; [apply exp_pos |].
  intros y Hy. rewrite (power_null 0) by lra. unfold power. destruct Rlt_dec; [| split_Rabs; lra].
  pose proof (Rlt_Rpower_l y (Rpower eps (/ (e - 1))) (e - 1)) as H.
  rewrite Rpower_mult, Rinv_l, Rpower_1 in H by lra.
  assert (0 < Rpower y (e - 1)) by apply exp_pos. apply Rabs_def1; lra.
Qed.

Lemma outer_slope B v fn a : within B v -> differentiable B fn a = true ->
  slope_in anywhere (applied fn) (value v a) (value v (outer fn a)).
Proof.
  intros Hv H. destruct fn; cbn [differentiable outer] in *; try easy.
  - apply derivative_slope, (derivable_pt_lim_opp id), derivable_pt_lim_id.
  - apply (nonzero_on_spec _ _ _ Hv) in H. cbn. set (t := value v a) in *.
    apply (slope_local _ _ (fun y => 1 / y) _ _ 1); try (intros; cbn; lra). apply derivative_slope.
    replace (- _) with ((0 * t - 1 * 1) / Rsqr t) by (unfold Rsqr; now field).
    apply (derivable_pt_lim_div (fct_cte 1) id); auto using derivable_pt_lim_const.
    apply derivable_pt_lim_id.
  - cbn. rewrite <- INR_IZR_INZ. apply derivative_slope, derivable_pt_lim_pow.
  - change (slope_in anywhere (fun y => power y (Q2R q)) (value v a)
      (Q2R q * value v (if less 1 q then Apply (Power (q - 1)) a
                        else Mul (Apply (Power q) a) (Apply Inv a)))).
    destruct (less 1 q) eqn:E; cbn [value applied].
    + apply less_R in E. rewrite Q2R_minus, RMicromega.Q2R_1 in *.
      destruct (nonnegative_on_spec _ _ _ Hv H) as [| <-]; auto using power_slope, power_slope_at_0.
    + apply (positive_on_spec _ _ _ Hv) in H. rewrite power_lowered, Rinv_r_simpl_l by lra.
      now apply power_slope.
  - apply derivative_slope, derivable_pt_lim_exp.
  - now apply derivative_slope, derivable_pt_lim_ln, (positive_on_spec B).
Qed.

Definition flat_at_0 fn :=
  match fn with Pow (S (S _)) => true | Power q => less 1 q | _ => false end.

Lemma flat_outer v fn a : flat_at_0 fn = true -> value v a = 0 -> value v (outer fn a) = 0.
Proof.
  destruct fn as [| | [| []] | | | |]; try discriminate; cbn [flat_at_0 outer]; intros E H;
    rewrite ?E; cbn [value applied pred pow]; rewrite H, ?power_null; lra.
Qed.

(** * Expressions *)

Section Unknown.
  Variable i : nat.

  Definition along v e x := value (update v i x) e.

  Fixpoint occurs e :=
    match e with
    | Num _ => false
    | Var j => (j =? i)%nat
    | Add a b | Mul a b | Max a b => occurs a || occurs b
    | Apply _ a => occurs a
    | Slope a b a' b' => occurs a || occurs b || occurs a' || occurs b'
    end.

  Lemma along_constant v e x : occurs e = false -> along v e x = value v e.
  Proof.
    unfold along. induction e; cbn; intros H; repeat apply orb_false_elim in H as [H ?];
      try (f_equal; now auto). unfold update. now rewrite H.
  Qed.

  Lemma along_update v e x : along (update v i x) e = along v e.
  Proof.
    extensionality y. unfold along, update. f_equal. extensionality j. now destruct Nat.eqb.
  Qed.

  Lemma along_here v e : along v e (v i) = value v e.
  Proof.
    unfold along, update. f_equal. extensionality j. now destruct (Nat.eqb_spec j i) as [-> |].
  Qed.

  Lemma update_here {A} (v : nat -> A) x : update v i x i = x.
  Proof. unfold update. now rewrite Nat.eqb_refl. Qed.

  Lemma within_moved B v x : within B v -> holds (B i) x -> within B (update v i x).
  Proof. intros H Hx j. unfold update. now destruct (Nat.eqb_spec j i) as [-> |]. Qed.

  Fixpoint derive B e :=
    if occurs e then
      match e with
      | Add a b => Add (derive B a) (derive B b)
      | Mul a b => Add (Mul (derive B a) b) (Mul a (derive B b))
      | Apply fn a => Mul (outer fn a) (derive B a)
      | Max a b =>
          if never_below B a b then derive B a else
          if never_below B b a then derive B b else Slope a b (derive B a) (derive B b)
      | _ => Num 1
      end
    else Num 0.

  (* Each function is applied where it has a derivative. *)
  Fixpoint tame B e :=
    if occurs e then
      match e with
      | Add a b | Mul a b | Max a b => tame B a && tame B b
      | Apply fn a => tame B a && differentiable B fn a
      | Slope _ _ _ _ => false
      | _ => true
      end
    else true.

  (* Each maximum has a strict winner, unless a factor 0 hides its kink. *)
  Fixpoint smooth_at v e : Prop :=
    if occurs e then
      match e with
      | Add a b | Mul a b => smooth_at v a /\ smooth_at v b
      | Apply fn a => smooth_at v a \/ value v (outer fn a) = 0
      | Max a b => value v b < value v a /\ smooth_at v a \/ value v a < value v b /\ smooth_at v b
      | _ => True
      end
    else True.

  Fixpoint smooth B (flat : bool) e :=
    if occurs e then
      match e with
      | Add a b | Mul a b => smooth B false a && smooth B false b
      | Apply fn a => smooth B (flat_at_0 fn) a
      | Max a b =>
          let zero_on_kink := same B a (Num 0) || same B b (Num 0) || same B (Add a b) (Num 0) in
          let first := smooth B false a in let second := smooth B false b in
          positive_on B (Sub a b) && first || positive_on B (Sub b a) && second ||
          flat && zero_on_kink && first && second
      | _ => true
      end
    else true.

  Lemma smooth_unless_0 B v e : within B v ->
    forall flat, smooth B flat e = true -> smooth_at v e \/ flat = true /\ value v e = 0.
  Proof.
    intros Hv. induction e as [| | a Ha b Hb | a Ha b Hb | fn a Ha | a Ha b Hb |]; intros flat;
      cbn [smooth smooth_at]; destruct occurs; auto;
      try (assert (Ha' : smooth B false a = true -> smooth_at v a) by now intros [| []]%Ha);
      try (assert (Hb' : smooth B false b = true -> smooth_at v b) by now intros [| []]%Hb).
    1, 2: intros []%andb_prop; auto.
    - intros [| []]%Ha; auto using flat_outer.
    - intros [[[H%(positive_on_spec _ _ _ Hv) ?]%andb_prop |
               [H%(positive_on_spec _ _ _ Hv) ?]%andb_prop]%orb_prop |
              [[[-> H]%andb_prop ?]%andb_prop ?]%andb_prop]%orb_prop.
      + left; left. cbn in H. split; [lra | auto].
      + left; right. cbn in H. split; [lra | auto].
      + destruct (Rtotal_order (value v a) (value v b)) as [| [E |]]; auto. right. split; trivial.
        cbn [value]. rewrite Rmax_left by lra. repeat apply orb_prop in H as [H | H];
          apply (same_value _ _ Hv) in H; cbn in H; lra.
  Qed.

  Lemma smooth_spec B v e : within B v -> smooth B false e = true -> smooth_at v e.
  Proof. now intros Hv [| []]%(smooth_unless_0 _ _ _ Hv). Qed.

  (* An option that is never below the other wins on the left only if the box goes on there. *)
  Definition has_room (B : box) v := exists a, a < v i /\ holds (B i) a.

  Section Point.
    Variables (B whole : box) (v : nat -> R).
    Hypotheses (in_box : within B v) (in_whole : within whole v).

    Let has_slope from_left e := slope_in (side from_left (v i)) (along v e) (v i).

    Lemma max_slope s a b l m : has_slope s a l -> has_slope s b m ->
      exists n, has_slope s (Max a b) n /\
        (s = true \/ value v a <> value v b -> n = slope_of_max (value v a) (value v b) l m).
    Proof.
      intros Ha Hb. unfold slope_of_max. rewrite <- (along_here v a), <- (along_here v b).
      destruct Rlt_dec as [H |]; [| destruct Rlt_dec as [H |]].
      - exists l. split; [apply (slope_winner _ _ _ _ _ _ Ha Hb H) | easy].
      - exists m. split; [apply (slope_winner _ _ _ _ _ _ Hb Ha H) | easy].
      - eexists. split; [apply (slope_tie _ _ _ _ _ _ Ha Hb); lra | intros [-> |]; [easy | lra]].
    Qed.

    Lemma winner_slope a b l : has_room B v -> never_below B a b = true -> has_slope true a l ->
      has_slope true (Max a b) l /\ has_slope true (Max b a) l.
    Proof.
      intros (x & Hx & Hholds) H Ha.
      assert (Hwins : forall y, x <= y <= v i -> along v b y <= along v a y).
      { intros y Hy. apply (never_below_spec B); eauto using within_moved, holds_between. }
      split; apply (slope_local _ _ _ _ _ (v i - x) Ha); cbn; intros;
        try apply Rmax_left; try apply Rmax_right; try apply Hwins; lra.
    Qed.

    Theorem derive_slope s (room : bool) e : (room = true -> s = true /\ has_room B v) ->
      tame whole e = true ->
      exists l, has_slope s e l /\ (room = true \/ smooth_at v e -> l = value v (derive B e)).
    Proof.
      intros Hroom. assert (Hconstant : forall e, occurs e = false -> has_slope s e 0).
      { intros a H. apply (slope_local _ _ _ _ _ 1 (slope_constant _ _ (value v a)));
          auto using along_constant, Rlt_0_1. }
      induction e as [| j | a Ha b Hb | a Ha b Hb | fn a Ha | a Ha b Hb |];
        cbn [tame derive smooth_at]; destruct occurs eqn:Hoccurs; try discriminate;
        try (exists 0; now auto);
        [| intros [Htame Hother]%andb_prop; destruct Ha as (l & Hl & El) ..];
        trivial; try (destruct (Hb Hother) as (m & Hm & Em); clear Hb).
      - exists 1. split; trivial. unfold has_slope, along, update. cbn in *. rewrite Hoccurs.
        apply slope_identity.
      - eexists. split; [apply (slope_plus _ _ _ _ _ _ Hl Hm) |]. intros.
        now rewrite El, Em by tauto.
      - eexists. split; [apply (slope_mult _ _ _ _ _ _ Hl Hm) |].
        intros. now rewrite !along_here, El, Em by tauto.
      - apply (outer_slope _ _ _ _ in_whole) in Hother. rewrite <- (along_here v a) in Hother.
        eexists. split; [apply (slope_chain _ _ _ _ _ _ Hl Hother) |]. cbn [value].
        intros [| [| ->]]; [now rewrite El by tauto .. | lra].
      - destruct (max_slope _ _ _ _ _ Hl Hm) as (n & Hn & En). destruct room.
        + destruct Hroom as [-> Hroom]; trivial. rewrite El, Em in * by auto.
          eexists. split; [| easy].
          destruct (never_below B a b) eqn:Hab; [now apply (winner_slope a b) |].
          destruct (never_below B b a) eqn:Hba; [now apply (winner_slope b a) |].
          now rewrite En in Hn by auto.
        + exists n. split; trivial. intros [[=] | H]. rewrite En by lra.
          pose proof (never_below_spec _ _ a b in_box) as Hab.
          pose proof (never_below_spec _ _ b a in_box) as Hba.
          destruct (never_below B a b); [specialize (Hab eq_refl) |
            destruct (never_below B b a); [specialize (Hba eq_refl) |]];
            cbn [value]; unfold slope_of_max; repeat destruct Rlt_dec; destruct H as [[] | []];
            auto; lra.
    Qed.

    Corollary left_slope e : tame whole e = true -> has_room B v ->
      slope_in (side true (v i)) (along v e) (v i) (value v (derive B e)).
    Proof. intros H Hroom. destruct (derive_slope true true e) as (l & Hl & <-); auto. Qed.

    Corollary derivative e : tame whole e = true -> smooth_at v e ->
      derivable_pt_lim (along v e) (v i) (value v (derive B e)).
    Proof.
      intros H Hsmooth. apply slopes_derivative. intros s.
      destruct (derive_slope s false e) as (l & Hl & <-); now auto.
    Qed.
  End Point.

  Corollary continuous B v e x :
    within B (update v i x) -> tame B e = true -> continuity_pt (along v e) x.
  Proof.
    intros Hv H. apply slopes_continuous. intros s.
    destruct (derive_slope B B _ Hv Hv s false e) as (l & Hl & _); try easy.
    rewrite along_update, update_here in Hl. eauto.
  Qed.
End Unknown.
