(* A step along a direction, from which the risk falls by slope ^ 2 / (2 * curvature). *)

From Coq Require Import Bool FunctionalExtensionality List Lra Psatz QArith Qreals Reals.
Require Import Sums Meaning Verdicts Numbers Convex Duality Subgradients Curvature Sites Conditions.
Import ListNotations.
Local Open Scope R_scope.

Section Descent.
  Variables (bits : positive) (C : convex).
  Let P := problem_of C.

  Definition weighted (f : term -> R) (g : gold) :=
    sum (fun e => Q2R (snd e) * f (term_at C (fst e))) (fst g).
  Definition exps p w := mean P p (fun y => weighted (exp_part w) (gold_at C y)).

  (** * Where the risk is at most that of an anchor, its exps sum to at most `most` *)

  Variables (share most : Q).

  Definition tame p w := 0 < Q2R share /\ forall v, domain P v ->
    Q2R share * (exps p v - Q2R most) <= risk P p v - risk P p w.

  Definition lightened (g : gold) : gold :=
    let weight k c := match fst (term_at C k) with Exp => c * (1 - share) | _ => c end%Q in
    (map (fun e => (fst e, weight (fst e) (snd e))) (fst g), snd g).

  Lemma lightened_value w g :
    gold_value C w (lightened g) = gold_value C w g - Q2R share * weighted (exp_part w) g.
  Proof.
    unfold gold_value, lightened, weighted. cbn [fst snd].
    rewrite sum_map, (Rmult_comm (Q2R share)).
    rewrite <- sum_scale, (sum_ext _ (fun e => Q2R (snd e) * term_value w (term_at C (fst e))
      - Q2R (snd e) * exp_part w (term_at C (fst e)) * Q2R share)), sum_minus; [lra |].
    intros e _. unfold exp_part. cbn [fst snd].
    destruct (fst (term_at _ _)); rewrite ?Q2R_mult, ?Q2R_minus; lra.
  Qed.

  Definition anchors (floors : list (list (list Q))) (u : point) :=
    less 0 share && all_below (truths P) (fun y =>
      let g := gold_at C y in let rows := nth y floors [] in
      proper g && stationary C (lightened g) rows && is_nonnegative bits
        (minus (minorant C (lightened g) rows) (number (ceiling bits C g u - share * most)))).

  Theorem anchored floors u p w : anchors floors u = true -> distribution P p ->
    risk P p w <= risk P p (at_point u) -> tame p w.
  Proof.
    intros [Hshare%less_R H]%andb_prop Hp Hlow. split; [lra |]. intros v Hv.
    enough (Hmeans : mean P p (fun y => loss P (at_point u) y - Q2R share * Q2R most) <=
      mean P p (fun y => loss P v y - Q2R share * weighted (exp_part v) (gold_at C y))).
    { rewrite !mean_minus, mean_const, mean_scale in Hmeans by easy. unfold exps, risk, mean in *.
      lra. }
    apply mean_le; [easy |].
    intros y [[Hg Hfloor]%andb_prop Hgap]%(all_below_spec _ _ H)%andb_prop.
    apply (is_nonnegative_spec _ _ (fun _ => 0)) in Hgap.
    apply (floor_le _ _ _ v) in Hfloor; [| easy]. apply (ceiling_ge bits C _ u) in Hg.
    rewrite lightened_value in Hfloor.
    rewrite value_minus, value_number, Q2R_minus, Q2R_mult in Hgap.
    unfold real in Hfloor. cbn [P problem_of loss]. lra.
  Qed.

  (** * One direction *)

  Variable direction : list Q.

  Definition steepest := greatest (0%Q :: map (fun e =>
    match term_at C (fst e) with
    | (Exp, o :: _) => rate direction o * rate direction o
    | _ => 0
    end%Q) (flat_map fst (golds C))).
  Definition gold_curvature (g : gold) :=
    total (map (fun e => snd e * curvature direction (term_at C (fst e)))%Q (fst g)).
  Definition bend := (greatest (map gold_curvature (golds C)) + steepest * most)%Q.

  Definition unbroken := let smooth := smooth direction steepest in
    forallb (fun t => negb (is_constraint t) || smooth t) (terms C) &&
    forallb (fun g => proper g && forallb (fun e => smooth (term_at C (fst e))) (fst g)) (golds C).

  Definition gold_slope w (g : gold) :=
    weighted (term_slope direction w) g + Q2R (rate direction (snd g)).
  Definition slope_form (sites : list site) (g : gold) :=
    let of_term k :=
      combination (combine (map (rate direction) (snd (term_at C k))) (slopes (site_at sites k))) in
    add (number (rate direction (snd g)))
      (combination (map (fun e => (snd e, of_term (fst e))) (fst g))).

  Lemma value_slope_form w g :
    domain P w -> value (extended (terms C) w) (slope_form (sites_of C) g) = gold_slope w g.
  Proof.
    intros Hw. unfold slope_form.
    rewrite value_add, value_number, value_combination, sum_map, Rplus_comm.
    apply Rplus_eq_compat_r, sum_ext. intros [k c] _. cbn [fst snd]. f_equal.
    destruct (site_described C w k Hw) as [[_ _ H _] Hkind]. rewrite Hkind in H.
    rewrite value_combination. unfold term_slope. revert H.
    generalize (slope (fst (term_at C k)) (options_at w (term_at C k)))
      (slopes (site_at (sites_of C) k)).
    unfold options_at. intros slope. induction (snd (term_at C k)) as [| o l IH]; [easy |].
    intros [| f fs] [= Hf Hfs]. cbn [map combine]. rewrite !sum_cons, <- Hf. now rewrite IH.
  Qed.

  Hypothesis Hunbroken : unbroken = true.

  Lemma smooth_terms y k c : (y < truths P)%nat -> In (k, c) (fst (gold_at C y)) ->
    0 <= Q2R c /\ smooth direction steepest (term_at C k) = true.
  Proof.
    destruct (andb_prop _ _ Hunbroken) as [_ H]. rewrite forallb_forall in H.
    intros [Hg Hall]%(nth_In _ ([], []))%H%andb_prop Hk. rewrite forallb_forall in Hall.
    split; [exact (proper_weights _ _ _ Hg Hk) | exact (Hall _ Hk)].
  Qed.

  Lemma stays_inside w s : domain P w -> domain P (moved direction w s).
  Proof.
    destruct (andb_prop _ _ Hunbroken) as [H _]. rewrite forallb_forall in H.
    cbn [P problem_of domain].
    rewrite !Forall_forall. eauto using still_allowed.
  Qed.

  Lemma loss_step w s y : (y < truths P)%nat ->
    let g := gold_at C y in let v := moved direction w s in
    loss P v y <= loss P w y - s * gold_slope w g
      + s ^ 2 / 2 * Q2R (greatest (map gold_curvature (golds C)))
      + s ^ 2 * Q2R steepest / 6 * (2 * weighted (exp_part w) g + weighted (exp_part v) g).
  Proof.
    intros Hy g v.
    pose proof (greatest_ge _ _ (in_map gold_curvature _ g (nth_In _ _ Hy))) as Hmost.
    apply (Rmult_le_compat_l (s ^ 2)) in Hmost; [| apply pow2_ge_0].
    enough (weighted (term_value v) g <= weighted (term_value w) g
      - s * weighted (term_slope direction w) g + s ^ 2 / 2 * Q2R (gold_curvature g)
      + s ^ 2 * Q2R steepest / 6 * (2 * weighted (exp_part w) g + weighted (exp_part v) g)).
    { cbn [P problem_of loss]. unfold gold_value, gold_slope, weighted, v in *. rewrite value_moved.
      fold g. lra. }
    unfold gold_curvature, weighted. rewrite total_sum.
    generalize (fun k c => smooth_terms y k c Hy). fold g. clear Hmost.
    induction (fst g) as [| [k c] l IH]; intros H; [cbn; lra |]. rewrite !sum_cons, Q2R_mult.
    specialize (IH (fun k c Hk => H k c (or_intror Hk))). cbn [fst snd].
    destruct (H k c (or_introl eq_refl)) as [Hc Hstep%(term_step _ _ _ w s)].
    apply (Rmult_le_compat_l _ _ _ Hc) in Hstep. fold v in Hstep. lra.
  Qed.

  Theorem descends p m w : distribution P p -> floor P p m -> domain P w ->
    Q2R steepest = 0 \/ tame p w ->
    let D := mean P p (fun y => gold_slope w (gold_at C y)) in
    0 < D -> 0 < Q2R bend /\ D ^ 2 <= 2 * Q2R bend * (risk P p w - m).
  Proof.
    intros Hp Hm Hw Htame D HD. unfold bend. rewrite Q2R_plus, Q2R_mult.
    assert (Hstart : moved direction w 0 = w) by (extensionality i; unfold moved; lra).
    assert (exists theta, 0 < theta /\ (Q2R steepest = 0 \/ theta = Q2R share /\ tame p w))
      as (theta & Htheta & Hcases).
    { destruct Htame as [| H]; [exists 1 | exists (Q2R share)]; split; auto; [lra | apply H]. }
    rewrite <- Hstart.
    apply (falls (fun s => risk P p (moved direction w s)) (fun s => exps p (moved direction w s))
      D _ _ _ theta); rewrite ?Hstart; auto using stays_inside.
    - pose proof (greatest_ge (0%Q :: _) _ (or_introl eq_refl) : Q2R 0 <= Q2R steepest). lra.
    - intros s. pose proof (mean_le P p _ _ Hp (loss_step w s)) as H. cbn zeta in H.
      now rewrite !mean_plus, mean_minus, mean_const, !mean_scale, mean_plus, mean_scale in H.
    - destruct Hcases as [| (-> & _ & H)]; [now left | right]. split; [| auto using stays_inside].
      apply (continuity_sum (fun y s =>
        p y * weighted (exp_part (moved direction w s)) (gold_at C y))).
      intros y Hy%in_range. apply continuity_scal, continuity_sum. intros [k c] Hk.
      apply continuity_scal, (exp_part_continuous _ steepest), (smooth_terms y k c Hy Hk).
  Qed.
End Descent.
