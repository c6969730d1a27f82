(* One distribution, and scores that read probabilities. Intervals for those bound the scores. *)

From Coq Require Import Arith Bool Lia List Lra Psatz QArith Qreals Reals.
Require Import Sums Softmax Meaning Verdicts Numbers Convex Duality Alike Instance.
Import ListNotations.
Local Open Scope R_scope.

Definition inside (ends : Q * Q) (x : R) := Q2R (fst ends) <= x <= Q2R (snd ends).

Section Intervals.
  Variables (C : convex) (interval : list form -> form -> Q * Q).

  Definition intervals := flat_map (fun ts => map (interval ts) ts) (link C).
  Definition encloses w := forall ts t, In t ts ->
    inside (interval ts t) (softmax (map (value w) ts) (value w t)).

  (* The lead of y over z, with each probability at the end that is worse for y. *)
  Definition least_lead (box : list (Q * Q)) y z : form := map (fun '(k, c) =>
    match k with
    | Var i => (One, c * (if Qle_bool 0 c then fst else snd) (nth i box (0, 0)))%Q
    | _ => (k, c)
    end) (minus (score_at C y) (score_at C z)).

  Lemma intervals_spec w i : link C <> [] -> encloses w ->
    inside (nth i intervals (0, 0)%Q) (read C w i).
  Proof.
    intros Hlink H. unfold read. destruct (link C) eqn:E; [easy |]. rewrite <- E. clear Hlink E.
    assert (Hall : Forall2 inside intervals (probabilities (map (map (value w)) (link C)))).
    { unfold intervals. induction (link C) as [| ts ? IH]; [constructor |].
      apply Forall2_app; [| easy]. rewrite map_map. specialize (H ts). revert H.
      generalize (interval ts) (softmax (map (value w) ts)). clear. intros f g.
      induction ts; constructor; auto with datatypes. }
    revert i. unfold entry. assert (inside (0, 0)%Q 0) by (unfold inside; cbn [fst snd]; lra).
    induction Hall; intros [| i]; cbn [nth]; auto.
  Qed.

  Lemma least_lead_le w y z : link C <> [] -> encloses w ->
    real (least_lead intervals y z) <= score (problem_of C) w y - score (problem_of C) w z.
  Proof.
    intros Hlink H. cbn [score problem_of]. rewrite <- value_minus. unfold real, least_lead, value.
    rewrite sum_map. apply sum_le. intros [[| | i] c] _; try apply Rle_refl. cbn [fst snd worth].
    destruct (intervals_spec w i Hlink H). rewrite Q2R_mult, Rmult_1_r.
    destruct (Qle_bool 0 c) eqn:Sign.
    - apply at_most_R in Sign. apply Rmult_le_compat_l; lra.
    - apply (f_equal negb), less_R in Sign. apply Rmult_le_compat_neg_l; lra.
  Qed.
End Intervals.

Lemma softmax_inverse ts t : In t ts -> softmax ts t * sum (fun u => exp (u - t)) ts = 1.
Proof.
  intros H. rewrite exps_shifted by now intros ->. unfold softmax.
  rewrite <- exp_plus, <- exp_0. f_equal. lra.
Qed.

Lemma softmax_inside ts t : In t ts -> inside (0, 1)%Q (softmax ts t).
Proof.
  intros H. pose proof (softmax_inverse ts t H). assert (0 < softmax ts t) by apply exp_pos.
  pose proof (sum_member (fun u => exp (u - t)) ts t (fun u _ => Rlt_le _ _ (exp_pos _)) H) as Hone.
  cbn beta in Hone. replace (t - t) with 0 in Hone by lra. rewrite exp_0 in Hone.
  unfold inside. cbn [fst snd]. rewrite RMicromega.Q2R_0, RMicromega.Q2R_1. nra.
Qed.

(** * At one point *)

Definition interval_at bits (u : point) (ts : list form) (t : form) : Q * Q :=
  let gaps := map (fun other => substitute u (minus other t)) ts in
  let least := total (map (fun gap => exp_below bits (lower bits gap)) gaps) in
  let most := total (map (fun gap => exp_above bits (upper bits gap)) gaps) in
  if less 0 least then (/ most, / least)%Q else (0, 1)%Q.

Lemma interval_at_spec bits u : encloses (interval_at bits u) (at_point u).
Proof.
  intros ts t Ht%(in_map (value (at_point u))). unfold interval_at.
  set (least := total _). set (most := total _).
  destruct (less 0 least) eqn:Hpos; [apply less_R in Hpos | now apply softmax_inside].
  apply softmax_inverse in Ht. set (exps := sum _ _) in Ht.
  assert (Hexps : Q2R least <= exps <= Q2R most).
  { unfold least, most, exps. rewrite !total_sum, !sum_map.
    split; apply sum_le; intros other _; rewrite <- value_minus, <- real_substitute.
    - eapply Rle_trans; [apply exp_below_le | apply exp_monotone, lower_le].
    - eapply Rle_trans; [apply exp_monotone, upper_ge | apply exp_above_ge]. }
  replace (softmax _ _) with (/ exps) by (rewrite <- (Rmult_1_l (/ exps)), <- Ht; field; lra).
  unfold inside. cbn [fst snd]. rewrite !Q2R_inverse by lra. split; apply Rinv_le_contravar; lra.
Qed.

Definition first_by_link bits C u z := let box := intervals C (interval_at bits u) in
  (z <? length (scores C)) &&
  forallb (fun other => is_nonnegative bits (least_lead C box z other)) (all_outputs C).

Theorem first_by_link_spec bits C u z :
  link C <> [] -> first_by_link bits C u z = true -> predicts (problem_of C) (at_point u) z.
Proof.
  intros Hlink [Hz%Nat.ltb_lt H]%andb_prop. rewrite forallb_forall in H. split; [easy |].
  intros other Ho%in_range%H%(is_nonnegative_spec _ _ (fun _ => 0)).
  pose proof (least_lead_le C _ _ z other Hlink (interval_at_spec bits u)). unfold real in *. lra.
Qed.

(** * Near the least risk, each softmax is near its slopes *)

Lemma slopes_close w options r slope u :
  admits (LogSumExp, options) r = true -> In (slope, u) (combine r options) ->
  (Q2R slope - softmax (map (value w) options) (value w u)) ^ 2 <=
  4 * (term_value w (LogSumExp, options) - value w (tangent (LogSumExp, options) r)).
Proof.
  intros [Hlength%Nat.eqb_eq [Hsigns Hone%Qeq_bool_eq%Qeq_eqR]%andb_prop]%andb_prop.
  pose proof (tangent_summands w LogSumExp _ _ Hlength) as E. cbn [of_total summand snd] in *.
  destruct (unzipped _ _ Hlength) as (pairs & -> & -> & Hpairs). rewrite Hpairs in *. intros Hin.
  rewrite forallb_forall in Hsigns. rewrite total_sum in Hone.
  set (share (e : Q * form) := Q2R (fst e)). set (t (e : Q * form) := value w (snd e)).
  assert (Hr : Softmax.distribution pairs share).
  { split; [intros e He%(in_map fst)%Hsigns%at_most_R |]; unfold share; lra. }
  pose proof (KL_close pairs share t _ Hr Hin) as H. rewrite softmax_exp in H by easy.
  pose proof (cross_entropy_KL pairs share t Hr) as HKL.
  unfold cross_entropy, Softmax.entropy in HKL.
  rewrite value_nil, (sum_ext _ (fun e => share e * t e - share e * ln (share e))), sum_minus in E.
  - unfold term_value, options_at, softmax. cbn [fst snd atom_value].
    replace (log_sum_exp _) with (ln (normaliser pairs t))
      by (unfold log_sum_exp; now rewrite !map_map).
    change (share (slope, u)) with (Q2R slope) in H.
    change (t (slope, u)) with (value w u) in H. lra.
  - intros e He%Hr. rewrite value_minus. pose proof (value_entropy w _ He). unfold share, t. lra.
Qed.

Section Near.
  (* Where the risk is at most `room` above the floor, the probabilities are within `radius`. *)
  Variables (C : convex) (ps : list Q) (E : evidence) (radius room : Q).
  Let P := problem_of C.
  Let p := chances ps.
  Let least := real (minorant C (risk_of C ps (weights E)) (slopes E)).

  Definition interval_near (ts : list form) : form -> Q * Q :=
    let holds_it '(k, c) :=
      if less 0 c && Qle_bool (4 * room) (c * (radius * radius))
      then alike (LogSumExp, ts) (term_at C k) else false in
    match find holds_it (weights E) with
    | Some (k, _) =>
        let own := combine (nth k (slopes E) []) (snd (term_at C k)) in
        let moved := add (shift (LogSumExp, ts) (term_at C k)) in
        let pairs := map (fun e => (fst e, moved (snd e))) own in
        fun t => match find (fun e => same_form t (snd e)) pairs with
                 | Some (slope, _) => (slope - radius, slope + radius)%Q
                 | None => (0, 1)%Q
                 end
    | None => fun _ => (0, 1)%Q
    end.

  Hypothesis sound : is_sound C ps E = true.

  Lemma slack_le w k c : In (k, c) (weights E) -> 0 < Q2R c -> domain P w ->
    let t := term_at C k in let r := nth k (slopes E) [] in
    admits t r = true /\ Q2R c * (term_value w t - value w (tangent t r)) <= risk P p w - least.
  Proof.
    intros Hk Hc Hw. destruct (sound_slopes _ _ _ sound) as [[Hg H]%andb_prop Hconstant].
    rewrite forallb_forall in H. split.
    { destruct (orb_prop _ _ (H _ Hk)) as [?%Q2R_null |]; [lra | easy]. }
    unfold P, p, least. rewrite (sound_risk _ _ _ sound), <- (constant_value w) by easy.
    unfold minorant, gold_value. rewrite value_add, value_combination, sum_map.
    replace (_ + _ - _) with (sum (fun '(k, c) => Q2R c * (term_value w (term_at C k) -
      value w (tangent (term_at C k) (nth k (slopes E) [])))) (weights E)).
    - refine (sum_member _ _ (k, c) _ Hk). intros [l a] Hl.
      destruct (orb_prop _ _ (H _ Hl)) as [->%Q2R_null | Hr]; [lra |].
      pose proof (fenchel_young w _ _ Hr (domain_allows C w l Hw)).
      apply Rmult_le_pos; [exact (proper_weights _ _ _ Hg Hl) | lra].
    - ring_simplify. rewrite <- sum_minus. apply sum_ext. intros [l a] _. cbn [fst snd]. lra.
  Qed.

  Lemma interval_near_spec w :
    0 <= Q2R radius -> domain P w -> risk P p w - least <= Q2R room -> encloses interval_near w.
  Proof.
    intros Hradius Hw Hnear ts t Ht%(in_map (value w))%softmax_inside. unfold interval_near.
    destruct (find _ (weights E)) as [[k c] |] eqn:Hk; [| easy].
    apply find_some in Hk as [Hk Halike].
    destruct (find _ _) as [[slope ?] |] eqn:Hj; [| easy].
    apply find_some in Hj as [([? u] & [= -> <-] & Hj)%in_map_iff Hsame].
    destruct (_ && _) eqn:Hc in Halike; [| easy].
    apply andb_prop in Hc as [Hc%less_R Hroom%at_most_R]. rewrite !Q2R_mult in Hroom.
    destruct (slack_le w k c Hk ltac:(lra) Hw) as [Hr Hslack].
    destruct (term_at C k) as [[] options]; try easy. cbn [snd] in *.
    rewrite (same_softmax_sound w ts t options u) by now apply andb_true_intro.
    pose proof (slopes_close w _ _ _ _ Hr Hj) as Hclose. set (q := softmax _ _) in Hclose |- *.
    assert (H : (Q2R slope - q) ^ 2 <= Q2R radius * Q2R radius).
    { apply (Rmult_le_compat_l (Q2R c)) in Hclose; [apply (Rmult_le_reg_l (Q2R c)) |]; lra. }
    unfold inside. cbn [fst snd]. rewrite Q2R_minus, Q2R_plus. clear - H Hradius. split; nra.
  Qed.
End Near.

Theorem by_link C ps E radius room first losers : link C <> [] ->
  is_sound C ps E && (first <? length (scores C)) &&
  Qle_bool 0 radius && less (excess C ps E) room &&
  (let box := intervals C (interval_near C E radius room) in
   forallb (fun z => is_positive (bits E) (least_lead C box first z)) losers) = true ->
  all_beaten C ps losers.
Proof.
  intros Hlink [[[[Hsound Hfirst%Nat.ltb_lt]%andb_prop Hradius%at_most_R]%andb_prop
    Hroom%less_R]%andb_prop H]%andb_prop. cbn zeta in H. rewrite forallb_forall in H.
  split; [| split]; eauto using sound_distribution, sound_posed.
  intros z Hz%H%(is_positive_spec _ _ (fun _ => 0)). set (lead := value _ _) in Hz.
  set (spare := Q2R room - Q2R (excess C ps E)). exists (Rmin lead spare).
  pose proof (Rmin_l lead spare). pose proof (Rmin_r lead spare) as Hspare.
  unfold spare at 2 in Hspare.
  split; [apply Rmin_pos; unfold spare; lra |]. intros w Hw Hnear. exists first. split; [easy |].
  enough (lead <= score (problem_of C) w first - score (problem_of C) w z) by lra.
  apply least_lead_le, (interval_near_spec C ps E radius room Hsound); [easy | lra | easy |].
  destruct (sound_trial _ _ _ Hsound) as [Hin Hceiling]. apply Rnot_lt_le. intros Hfar.
  apply Hnear. exists (at_point (trial E)). split; [easy | lra].
Qed.
