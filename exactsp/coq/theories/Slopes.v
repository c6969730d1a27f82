(* Slopes from one side, which a maximum has as well, and the mean value theorem for them. *)

From Coq Require Import Lra Psatz Reals.
Local Open Scope R_scope.

(* Caratheodory's form: the difference quotient, for y in S, is continuous at x. *)
Definition slope_in (S : R -> Prop) (F : R -> R) (x l : R) :=
  exists q, continuity_pt q x /\ q x = l /\ forall y, S y -> F y = F x + q y * (y - x).

Definition side (from_left : bool) (x y : R) := if from_left then y <= x else x <= y.
Definition anywhere (y : R) := True.

Lemma continuous_spec q x : continuity_pt q x <->
  forall eps, 0 < eps -> exists d, 0 < d /\ forall y, x - d < y < x + d -> Rabs (q y - q x) < eps.
Proof.
  split; intros H eps Heps; destruct (H eps Heps) as (d & Hd & Hnear); exists d; split; trivial.
  - intros y Hy. destruct (Req_dec x y) as [<- | Hxy]; [split_Rabs; lra |].
    apply Hnear. repeat split; trivial. apply Rabs_def1; lra.
  - intros y [_ Hy%Rabs_def2]. apply Hnear. lra.
Qed.

Lemma constant_continuous c x : continuity_pt (fun _ => c) x.
Proof. now apply continuity_pt_const. Qed.

Lemma line_continuous c q x : continuity_pt q x -> continuity_pt (fun y => c + q y * (y - x)) x.
Proof.
  intros H. apply continuity_pt_plus, continuity_pt_mult, continuity_pt_minus;
    auto using constant_continuous. apply derivable_continuous_pt, derivable_pt_id.
Qed.

Lemma max_continuous p q x :
  continuity_pt p x -> continuity_pt q x -> continuity_pt (fun y => Rmax (p y) (q y)) x.
Proof.
  rewrite !continuous_spec. intros Hp Hq eps Heps.
  destruct (Hp eps Heps) as (c & Hc & Hpc), (Hq eps Heps) as (d & Hd & Hqd).
  exists (Rmin c d). split; [now apply Rmin_pos |]. intros y Hy.
  pose proof (Rmin_l c d). pose proof (Rmin_r c d).
  destruct (Rabs_def2 _ _ (Hpc y ltac:(lra))), (Rabs_def2 _ _ (Hqd y ltac:(lra))).
  apply Rabs_def1; unfold Rmax; do 2 destruct Rle_dec; lra.
Qed.

Lemma stays_positive q x :
  continuity_pt q x -> 0 < q x -> exists d, 0 < d /\ forall y, x - d < y < x + d -> 0 < q y.
Proof.
  rewrite continuous_spec. intros H Hq. destruct (H _ Hq) as (d & Hd & Hnear).
  exists d. split; trivial. intros y Hy%Hnear%Rabs_def2. lra.
Qed.

Section Rules.
  Variables (S : R -> Prop) (x : R).

  Lemma slope_constant c : slope_in S (fun _ => c) x 0.
  Proof. exists (fun _ => 0). repeat split; [apply constant_continuous | intros; lra]. Qed.

  Lemma slope_identity : slope_in S (fun y => y) x 1.
  Proof. exists (fun _ => 1). repeat split; [apply constant_continuous | intros; lra]. Qed.

  Lemma slope_plus F G l m :
    slope_in S F x l -> slope_in S G x m -> slope_in S (fun y => F y + G y) x (l + m).
  Proof.
    intros (p & Hp & <- & HF) (q & Hq & <- & HG). exists (fun y => p y + q y).
    repeat split; [now apply continuity_pt_plus |]. intros y Hy. rewrite (HF y), (HG y) by easy.
    lra.
  Qed.

  Lemma slope_mult F G l m : slope_in S F x l -> slope_in S G x m ->
    slope_in S (fun y => F y * G y) x (l * G x + F x * m).
  Proof.
    intros (p & Hp & <- & HF) (q & Hq & <- & HG).
    exists (fun y => p y * (G x + q y * (y - x)) + F x * q y). repeat split; [| lra |].
    - apply continuity_pt_plus; apply continuity_pt_mult;
        auto using line_continuous, constant_continuous.
    - intros y Hy. rewrite (HF y), (HG y) by easy. lra.
  Qed.

  Lemma slope_chain F G l m :
    slope_in S F x l -> slope_in anywhere G (F x) m -> slope_in S (fun y => G (F y)) x (m * l).
  Proof.
    intros (p & Hp & <- & HF) (q & Hq & <- & HG).
    assert (E : F x + p x * (x - x) = F x) by lra.
    exists (fun y => q (F x + p y * (y - x)) * p y). repeat split; [| now rewrite E |].
    - apply continuity_pt_mult; trivial.
      apply (continuity_pt_comp _ q); [now apply line_continuous | now rewrite E].
    - intros y Hy. rewrite (HG (F y)), (HF y) by easy. lra.
  Qed.

  Lemma slope_local F G l d : slope_in S F x l -> 0 < d -> G x = F x ->
    (forall y, S y -> x - d < y < x + d -> G y = F y) -> slope_in S G x l.
  Proof.
    intros (q & Hq & <- & HF) Hd Hx HG.
    exists (fun y => if Rlt_dec (Rabs (y - x)) d then q y else (G y - G x) / (y - x)). repeat split.
    - apply (continuity_pt_locally_ext q _ d); trivial. intros y Hy. now destruct Rlt_dec.
    - destruct Rlt_dec; trivial. split_Rabs; lra.
    - intros y Hy. destruct Rlt_dec as [[]%Rabs_def2 | Hfar]; [| field; split_Rabs; lra].
      rewrite Hx, HG by (trivial; lra). auto.
  Qed.

  Lemma slope_winner F G l m : slope_in S F x l -> slope_in S G x m -> G x < F x ->
    slope_in S (fun y => Rmax (F y) (G y)) x l /\ slope_in S (fun y => Rmax (G y) (F y)) x l.
  Proof.
    intros H (q & Hq & _ & HG) Hx. pose proof H as (p & Hp & _ & HF).
    destruct (stays_positive (fun y => F x - G x + (p y - q y) * (y - x)) x) as (d & Hd & Hnear).
    { now apply (line_continuous _ (fun y => p y - q y)), continuity_pt_minus. } { lra. }
    assert (forall y, S y -> x - d < y < x + d -> G y <= F y).
    { intros y Hy Hgap%Hnear. rewrite (HF y), (HG y) by easy. lra. }
    apply Rlt_le in Hx. split; apply (slope_local F _ l d); auto using Rmax_left, Rmax_right.
  Qed.
End Rules.

Lemma slope_tie from_left F G x l m :
  slope_in (side from_left x) F x l -> slope_in (side from_left x) G x m -> F x = G x ->
  slope_in (side from_left x) (fun y => Rmax (F y) (G y)) x
    (if from_left then Rmin l m else Rmax l m).
Proof.
  intros (p & Hp & <- & HF) (q & Hq & <- & HG) Hx. pose proof (max_continuous _ _ _ Hp Hq).
  destruct from_left.
  - exists (fun y => p y + q y - Rmax (p y) (q y)). repeat split.
    + apply continuity_pt_minus; [now apply continuity_pt_plus | easy].
    + unfold Rmax, Rmin. destruct Rle_dec; lra.
    + intros y Hy. rewrite (HF y), (HG y), Hx by easy. cbn in Hy. clear - Hy.
      rewrite (Rmax_left (G x)) by lra. unfold Rmax. do 2 destruct Rle_dec; nra.
  - exists (fun y => Rmax (p y) (q y)). repeat split; trivial.
    intros y Hy. rewrite (HF y), (HG y), Hx by easy. cbn in Hy. clear - Hy.
    rewrite (Rmax_left (G x)) by lra. unfold Rmax. do 2 destruct Rle_dec; nra.
Qed.

(** * Both sides *)

Lemma derivative_slope F x l : derivable_pt_lim F x l -> slope_in anywhere F x l.
Proof.
  intros H. exists (fun y => if Req_EM_T y x then l else (F y - F x) / (y - x)). repeat split.
  - apply continuous_spec. intros eps Heps. destruct (H eps Heps) as [[d Hd] Hnear].
    exists d. split; trivial. intros y Hy. destruct (Req_EM_T x x); [| easy].
    destruct Req_EM_T; [split_Rabs; lra |]. replace y with (x + (y - x)) at 1 by lra.
    apply Hnear; [| apply Rabs_def1; cbn]; lra.
  - now destruct Req_EM_T.
  - intros y _. destruct Req_EM_T as [-> |]; [| field]; lra.
Qed.

Lemma on_both_sides (P : R -> Prop) x :
  (forall from_left, exists d, 0 < d /\
     forall y, side from_left x y -> x - d < y < x + d -> P y) ->
  exists d, 0 < d /\ forall y, x - d < y < x + d -> P y.
Proof.
  intros H. destruct (H true) as (c & Hc & Hleft), (H false) as (d & Hd & Hright).
  exists (Rmin c d). split; [now apply Rmin_pos |]. intros y Hy.
  pose proof (Rmin_l c d). pose proof (Rmin_r c d).
  destruct (Rle_or_lt y x); [apply Hleft | apply Hright]; cbn; lra.
Qed.

Lemma slopes_continuous F x :
  (forall from_left, exists l, slope_in (side from_left x) F x l) -> continuity_pt F x.
Proof.
  intros H. apply continuous_spec. intros eps Heps. apply on_both_sides. intros s.
  destruct (H s) as (l & q & Hq%(line_continuous (F x)) & _ & HF).
  destruct (proj1 (continuous_spec _ _) Hq eps Heps) as (d & Hd & Hnear). exists d. split; trivial.
  intros y ->%HF []%Hnear%Rabs_def2. apply Rabs_def1; lra.
Qed.

Lemma slopes_derivative F x l :
  (forall from_left, slope_in (side from_left x) F x l) -> derivable_pt_lim F x l.
Proof.
  intros H eps Heps.
  destruct (on_both_sides (fun y => y <> x -> Rabs ((F y - F x) / (y - x) - l) < eps) x)
    as (d & Hd & Hnear).
  - intros s. destruct (H s) as (q & Hq & <- & HF).
    destruct (proj1 (continuous_spec _ _) Hq eps Heps) as (d & Hd & Hnear). exists d.
    split; trivial. intros y ->%HF Hy Hxy. replace (_ / _) with (q y) by (field; lra). auto.
  - exists (mkposreal d Hd). intros h Hh Hsmall%Rabs_def2. cbn in Hsmall.
    replace h with (x + h - x) at 2 by lra. apply Hnear; lra.
Qed.

(** * The mean value theorem *)

(* The slope is taken where F lies furthest below its chord. *)
Lemma slope_below_chord (P : R -> Prop) F a b : a < b ->
  (forall c, a <= c <= b -> continuity_pt F c) ->
  (forall c, a < c <= b -> exists l, slope_in (side true c) F c l /\ P l) ->
  exists l, P l /\ l * (b - a) <= F b - F a.
Proof.
  intros Hab Hcontinuous Hslopes. set (m := (F b - F a) / (b - a)).
  assert (Hm : m * (b - a) = F b - F a) by (unfold m; field; lra). clearbody m.
  assert (exists c, a < c <= b /\ forall y, a <= y <= b -> F c - m * c <= F y - m * y)
    as (c & Hc & Hleast).
  { destruct (continuity_ab_min (fun y => F y - m * y) a b) as (c & Hleast & Hc); [lra | |].
    - intros c Hc. apply continuity_pt_minus; [auto | reg].
    - destruct (Req_dec c a) as [-> |]; [exists b | exists c]; split; trivial; try lra.
      intros y Hy%Hleast. lra. }
  destruct (Hslopes c Hc) as (l & (q & Hq & <- & HF) & HP). exists (q c). split; trivial.
  rewrite <- Hm. apply Rmult_le_compat_r, Rnot_lt_le; [lra |]. intros Hsteep.
  destruct (stays_positive (fun y => q y - m) c) as (d & Hd & Hnear); [| lra |].
  { apply continuity_pt_minus; auto using constant_continuous. }
  set (y := Rmax a (c - d / 2)).
  assert (Hy : a <= y < c /\ c - d < y) by (unfold y, Rmax; destruct Rle_dec; lra).
  specialize (Hleast y ltac:(lra)). specialize (Hnear y ltac:(lra)).
  rewrite (HF y) in Hleast by (cbn; lra). clear - Hy Hleast Hnear. nra.
Qed.

Theorem mean_value (P : R -> Prop) F a b : a < b ->
  (forall l m n, P l -> P n -> l <= m <= n -> P m) ->
  (forall c, a <= c <= b -> continuity_pt F c) ->
  (forall c, a < c <= b -> exists l, slope_in (side true c) F c l /\ P l) ->
  exists m, P m /\ F b - F a = m * (b - a).
Proof.
  intros Hab Hconvex Hcontinuous Hslopes.
  destruct (slope_below_chord P F a b) as (l & Hl & Hlow); trivial.
  destruct (slope_below_chord (fun n => P (- n)) (fun y => -1 * F y) a b) as (n & Hn & Hhigh);
    trivial.
  - intros c Hc. apply continuity_pt_mult; auto using constant_continuous.
  - intros c (n & Hn & HP)%Hslopes. eexists.
    split; [apply slope_mult; [apply slope_constant | apply Hn] |]. now replace (- _) with n by lra.
  - set (m := (F b - F a) / (b - a)).
    assert (Hm : F b - F a = m * (b - a)) by (unfold m; field; lra).
    exists m. split; trivial. apply (Hconvex l m (- n)); trivial.
    split; apply Rmult_le_reg_r with (b - a); lra.
Qed.
