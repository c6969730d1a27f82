(* What Shape.v asks of f and g, from the signs of expressions. The unknown x has the number 0. *)

From Coq Require Import Bool Lra Psatz QArith Qreals Reals.
Require Import Shape Expressions Intervals Slopes Derivatives Lower.
Local Open Scope R_scope.

Definition unit_side : interval := (From 0 true, From (-1) true).

Lemma in_unit_side x : unit_interval x -> holds unit_side x.
Proof. unfold unit_interval, unit_side. intros. in_interval. Qed.

Lemma in_whole_line x : any_real x -> holds whole_line x.
Proof. easy. Qed.

Section OnABox.
  Variables (B : box) (v : nat -> R).
  Hypothesis in_range : within B v.

  Let on I := update B 0 I.
  Let function := along 0 v.

  Lemma within_on I x : holds I x -> within (on I) (update v 0 x).
  Proof. now apply within_update. Qed.

  Lemma sign_on strict I e proof :
    signed strict e (on I) proof = true -> forall x, holds I x -> sign strict (function e x).
  Proof. intros H x Hx%within_on. exact (signed_sign _ _ _ _ _ Hx H). Qed.

  (** * Rising. The derivative is multiplied by a positive weight. *)

  Definition open_below (I : interval) := match fst I with From _ open => open | _ => true end.

  Lemma open_room (piece : box) w :
    within piece w -> open_below (piece 0%nat) = true -> has_room 0 piece w.
  Proof.
    intros H. destruct (H 0%nat) as [Hlow Hhigh]. unfold open_below, has_room, holds.
    destruct (fst (piece 0%nat)) as [| q []]; try easy; intros _; cbn in *;
      [exists (w 0%nat - 1) | exists ((Q2R q + w 0%nat) / 2)];
      repeat split; try apply (above_monotone _ _ _ Hhigh); lra.
  Qed.

  Definition rises strict I weight e proof :=
    tame 0 (on I) e && positive_on (on I) weight &&
    everywhere (fun piece leaf =>
      open_below (piece 0%nat) && signed strict (Mul weight (derive 0 piece e)) piece leaf)
      (on I) proof.

  Theorem rises_spec strict I weight e proof : rises strict I weight e proof = true ->
    forall a b, holds I a -> holds I b -> a < b -> sign strict (function e b - function e a).
  Proof.
    intros [[Htame Hweight]%andb_prop H]%andb_prop a b Ha Hb Hab.
    assert (Hin : forall c, a <= c <= b -> within (on I) (update v 0 c))
      by eauto using within_on, holds_between.
    destruct (slope_below_chord (sign strict) (function e) a b) as (l & Hl & Hchord); trivial.
    - intros c Hc. apply (continuous 0 (on I)); auto.
    - intros c Hc. specialize (Hin c ltac:(lra)). apply (positive_on_spec _ _ _ Hin) in Hweight.
      destruct (everywhere_leaf _ _ _ _ Hin H) as (piece & leaf & Hpiece & [Hopen Hsign]%andb_prop).
      pose proof (left_slope 0 _ _ _ Hpiece Hin e Htame (open_room _ _ Hpiece Hopen)) as Hslope.
      rewrite along_update in Hslope. eexists. split; [apply Hslope |].
      apply (signed_sign _ _ _ _ _ Hpiece) in Hsign. clear - Hsign Hweight.
      destruct strict; cbn [sign value] in *; nra.
    - clear - Hl Hchord Hab. destruct strict; cbn in *; nra.
  Qed.

  Corollary never_falls I weight e proof : rises false I weight e proof = true ->
    forall a b, holds I a -> holds I b -> a <= b -> function e a <= function e b.
  Proof.
    intros H a b Ha Hb [Hab | ->]; [apply (rises_spec _ _ _ _ _ H) in Hab; cbn in *|]; trivial; lra.
  Qed.

  Corollary rises_strictly (inside : R -> Prop) I e proof :
    (forall x, inside x -> holds I x) -> rises true I (Num 1) e proof = true ->
    forall a b, inside a -> inside b -> a < b -> function e a < function e b.
  Proof. intros HI H a b Ha Hb Hab%(rises_spec _ _ _ _ _ H); auto. cbn in Hab. lra. Qed.

  (** * Derivatives on both sides *)

  Definition smooth_on I e cover :=
    tame 0 (on I) e && everywhere (fun piece _ => smooth 0 piece false e) (on I) cover.

  Lemma smooth_derivative I e cover piece x : smooth_on I e cover = true -> holds I x ->
    within piece (update v 0 x) -> derivable_pt_lim (function e) x (function (derive 0 piece e) x).
  Proof.
    intros [Htame H]%andb_prop Hx%within_on Hpiece. unfold function.
    rewrite <- (along_update 0 v e x).
    apply (derivative 0 _ _ _ Hpiece Hx e Htame).
    destruct (everywhere_leaf _ _ _ _ Hx H) as (other & _ & Hother & Hsmooth).
    now apply (smooth_spec 0 other).
  Qed.

  Definition steeper strict I f g cover proof :=
    smooth_on I f cover && smooth_on I g cover &&
    everywhere (fun piece => signed strict (Sub (derive 0 piece g) (derive 0 piece f)) piece)
      (on I) proof.

  Lemma steeper_spec strict I f g cover proof x :
    steeper strict I f g cover proof = true -> holds I x ->
    exists f' g', derivable_pt_lim (function f) x f' /\ derivable_pt_lim (function g) x g' /\
      sign strict (g' - f').
  Proof.
    intros [[Hf Hg]%andb_prop H]%andb_prop Hx.
    destruct (everywhere_leaf _ _ _ _ (within_on _ _ Hx) H) as (piece & leaf & Hpiece & Hsign).
    apply (signed_sign _ _ _ _ _ Hpiece) in Hsign.
    exists (function (derive 0 piece f) x), (function (derive 0 piece g) x).
    eauto using smooth_derivative.
  Qed.

  (** * Floors, and the shapes *)

  Definition has_floor I e offset proof :=
    negb (occurs 0 offset) && signed false (Sub e offset) (on I) proof.

  Lemma floor_spec I e offset proof x :
    has_floor I e offset proof = true -> holds I x -> value v offset <= function e x.
  Proof.
    intros [Hoffset%negb_true_iff H]%andb_prop Hx%(sign_on _ _ _ _ H).
    rewrite <- (along_constant 0 v offset x) by easy. unfold function, along in *. cbn in Hx. lra.
  Qed.

  Theorem shape_of (inside ties : R -> Prop) I T f g
      f_offset f_floor g_offset g_floor falls cover strictly :
    (forall x, inside x -> holds I x) -> (forall x, ties x -> holds T x) ->
    has_floor I f f_offset f_floor && has_floor I g g_offset g_floor &&
    rises false I (Num 1) (Sub g f) falls && steeper true T f g cover strictly = true ->
    shape inside ties (function f) (function g).
  Proof.
    rewrite !andb_true_iff. intros HI HT [[[Hf Hg] Hfalls] Hties]. split.
    - exists (Rmin (value v f_offset) (value v g_offset)). intros x Hx%HI.
      split; eapply Rle_trans; [apply Rmin_l | | apply Rmin_r |]; eauto using floor_spec.
    - intros a b Ha Hb Hab%(never_falls _ _ _ _ Hfalls); auto. unfold function, along in *.
      cbn in Hab. lra.
    - intros x (f' & g' & Hf' & Hg' & Hsign)%HT%(steeper_spec _ _ _ _ _ _ _ Hties).
      exists f', g'. cbn in Hsign. repeat split; trivial. lra.
  Qed.

  Theorem pair_shape_of f offset floor falls cover strictly :
    has_floor whole_line f offset floor && steeper false whole_line f (Num 0) cover falls &&
    steeper true (exactly 0) f (Num 0) Plain strictly = true -> pair_shape (function f).
  Proof.
    intros [[Hf Hfalls]%andb_prop Hties]%andb_prop. split.
    - exists (value v offset). intros x. now apply (floor_spec _ _ _ _ _ Hf).
    - assert (Hnull : forall x l, derivable_pt_lim (function (Num 0)) x l -> l = 0).
      { intros x l H. apply (uniqueness_limite _ _ _ _ H), derivable_pt_lim_const. }
      intros x. destruct (Req_dec x 0) as [-> | Hx].
      + destruct (steeper_spec _ _ _ _ _ _ 0 Hties) as (f' & g' & Hf' & ->%Hnull & Hsign).
        { rewrite <- RMicromega.Q2R_0. apply exactly_holds. }
        exists f'. cbn in Hsign. split; [easy | lra].
      + destruct (steeper_spec _ _ _ _ _ _ x Hfalls) as (f' & g' & Hf' & ->%Hnull & Hsign).
        { easy. }
        exists f'. cbn in Hsign. split; [easy | lra].
  Qed.

  (** * Limits: in a tail, the function is at least offset + slope * a logarithm *)

  Definition diverges (inside : R -> Prop) (beyond : R -> R -> Prop) tail growth :=
    forall m, exists a, inside a /\
      forall x, inside x -> beyond a x -> holds tail x /\ m <= function growth x.

  Theorem grows inside beyond tail growth e offset slope proof :
    diverges inside beyond tail growth ->
    negb (occurs 0 slope) && positive_on B slope &&
    has_floor tail (Sub e (Mul slope growth)) offset proof = true ->
    forall m, exists a, inside a /\ forall x, inside x -> beyond a x -> m <= function e x.
  Proof.
    intros Hgrowth [[Hconstant%negb_true_iff Hslope]%andb_prop H]%andb_prop m.
    apply (positive_on_spec _ _ _ in_range) in Hslope.
    destruct (Hgrowth ((m - value v offset) / value v slope)) as (a & Ha & Hbeyond).
    exists a. split; trivial. intros x Hx [Htail Hlarge]%Hbeyond; trivial.
    apply (floor_spec _ _ _ _ _ H) in Htail.
    change (value v offset <= function e x - along 0 v slope x * function growth x) in Htail.
    rewrite along_constant in Htail by easy.
    apply (Rmult_le_compat_l (value v slope)) in Hlarge; [| lra].
    replace (_ * (_ / _)) with (m - value v offset) in Hlarge by (field; lra). lra.
  Qed.

  Lemma far_out m : exists a, 1 <= a /\ forall x, a <= x -> m <= ln x.
  Proof.
    exists (1 + exp m). pose proof (exp_pos m). split; [lra |]. intros x Hx.
    rewrite <- (ln_exp m). apply Rlt_le, ln_increasing; lra.
  Qed.

  Lemma close_in m : exists a, 0 < a <= 1 / 2 /\ forall x, 0 < x <= a -> m <= - ln x.
  Proof.
    destruct (far_out m) as (a & Ha & H). exists (/ (2 * a)). split.
    - split; [apply Rinv_0_lt_compat; lra |]. rewrite Rinv_mult.
      apply Rinv_le_contravar in Ha; lra.
    - intros x [Hx Hsmall%Rinv_le_contravar]; trivial. rewrite Rinv_inv in Hsmall.
      rewrite <- ln_Rinv by easy. apply H. lra.
  Qed.

  Ltac in_tail H := split; [in_interval | apply H; cbn; lra].

  Lemma reals_top : diverges any_real Rle (From 1 false, Unbounded) (Apply Ln (Var 0)).
  Proof.
    intros m. destruct (far_out m) as (a & Ha & H). exists a. split; [easy | intros; in_tail H].
  Qed.

  Lemma reals_bottom :
    diverges any_real (fun a x => x <= a) (Unbounded, From 1 false) (Apply Ln (Apply Neg (Var 0))).
  Proof.
    intros m. destruct (far_out m) as (a & Ha & H). exists (- a). split; [easy | intros; in_tail H].
  Qed.

  Lemma unit_top : diverges unit_interval Rle (From (1 # 2) false, From (-1) true)
    (Apply Neg (Apply Ln (Sub (Num 1) (Var 0)))).
  Proof.
    intros m. destruct (close_in m) as (a & Ha & H). exists (1 - a). unfold unit_interval.
    split; [lra | intros; in_tail H].
  Qed.

  Lemma unit_bottom : diverges unit_interval (fun a x => x <= a) (From 0 true, From (-1 # 2) false)
    (Apply Neg (Apply Ln (Var 0))).
  Proof.
    intros m. destruct (close_in m) as (a & Ha & H). exists a. unfold unit_interval.
    split; [lra | intros; in_tail H].
  Qed.
End OnABox.
