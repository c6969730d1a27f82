(* Some optimum fails: far along a ray of nearly least risk, each Bayes output is behind. *)

From Coq Require Import Arith Bool Classical Lia List Lra Psatz QArith Qreals Reals.
Require Import Sums Meaning Verdicts Numbers Convex Duality Instance.
Import ListNotations.
Local Open Scope R_scope.

(** * What holds for all large t *)

Definition eventually (holds : R -> Prop) := exists start, forall t, start <= t -> holds t.

Lemma always (holds : R -> Prop) : (forall t, 0 <= t -> holds t) -> eventually holds.
Proof. now exists 0. Qed.

Lemma both (a b c : R -> Prop) :
  eventually a -> eventually b -> (forall t, a t -> b t -> c t) -> eventually c.
Proof.
  intros [s Ha] [u Hb] H. exists (Rmax s u). intros t Ht.
  pose proof (Rmax_l s u). pose proof (Rmax_r s u). apply H; [apply Ha | apply Hb]; lra.
Qed.

Lemma weaken (a b : R -> Prop) : eventually a -> (forall t, a t -> b t) -> eventually b.
Proof. intros Ha H. apply (both a a); auto. Qed.

Lemma each {A} (holds : A -> R -> Prop) l :
  (forall a, In a l -> eventually (holds a)) -> eventually (fun t => forall a, In a l -> holds a t).
Proof.
  induction l as [| a l IH]; intros H; [now apply always |].
  eapply both; [apply (H a); now left | apply IH; auto with datatypes |].
  intros t Ha Hl b [<- | Hb]; auto.
Qed.

Definition tends_below (f g : R -> R) :=
  forall gap, 0 < gap -> eventually (fun t => f t <= g t + gap).

Lemma stays_below f g : eventually (fun t => f t <= g t) -> tends_below f g.
Proof. intros H gap Hgap. apply (weaken _ _ H). intros. lra. Qed.

Lemma sum_tends_below {A} (f g : A -> R -> R) l : (forall a, In a l -> tends_below (f a) (g a)) ->
  tends_below (fun t => sum (fun a => f a t) l) (fun t => sum (fun a => g a t) l).
Proof.
  induction l as [| a l IH]; intros H gap Hgap; [apply always; cbn; intros; lra |].
  assert (Hhalf : 0 < gap / 2) by lra. specialize (IH (fun b Hb => H b (or_intror Hb)) _ Hhalf).
  apply (both _ _ _ (H a (or_introl eq_refl) _ Hhalf) IH).
  intros t. rewrite !sum_cons. lra.
Qed.

Lemma scale_tends_below c f g :
  0 <= c -> tends_below f g -> tends_below (fun t => c * f t) (fun t => c * g t).
Proof.
  intros [Hc | <-] H gap Hgap; [| apply always; intros; lra].
  apply (weaken _ _ (H _ (Rdiv_lt_0_compat _ _ Hgap Hc))). intros t Ht.
  replace gap with (c * (gap / c)) by (field; lra). nra.
Qed.

Section Ray.
  Variables (bits : positive) (d : list Q).

  Definition along (w : nat -> R) (t : R) (i : nat) := w i + t * Q2R (nth i d 0%Q).
  Definition rate (f : form) :=
    total (map (fun e => match fst e with Var i => snd e * nth i d 0 | _ => 0 end)%Q f).

  Lemma value_along w t f : value (along w t) f = value w f + Q2R (rate f) * t.
  Proof.
    unfold rate, value. rewrite total_sum, <- sum_scale, <- sum_plus. apply sum_ext.
    intros [[] c] _; cbn [fst snd worth]; unfold along; rewrite ?Q2R_mult; lra.
  Qed.

  Definition rises f := less 0 (rate f).

  Lemma rises_spec f w c : rises f = true -> eventually (fun t => c <= value (along w t) f).
  Proof.
    intros H%less_R. exists ((c - value w f) / Q2R (rate f)). intros t Ht. rewrite value_along.
    apply (Rmult_le_compat_l (Q2R (rate f))) in Ht; [| lra].
    replace (_ * (_ / _)) with (c - value w f) in Ht by (field; lra). lra.
  Qed.

  Lemma never_falls f w t :
    Qle_bool 0 (rate f) = true -> 0 <= t -> value w f <= value (along w t) f.
  Proof. intros H%at_most_R Ht. rewrite value_along. rewrite RMicromega.Q2R_0 in H. nra. Qed.

  (** * A level direction: from any start, the risk never rises *)

  Definition growth (t : term) : Q :=
    match fst t with LogSumExp | Maximum => greatest (map rate (snd t)) | _ => 0 end.
  Definition keeps_level (t : term) :=
    match t with
    | (_, []) => false
    | (Square, f :: _) => Qeq_bool (rate f) 0
    | (_, options) => let top := growth t in forallb (fun f => Qle_bool (rate f) top) options
    end.

  Lemma maximum_shifted {A} (f g : A -> R) c l :
    l <> [] -> (forall a, In a l -> f a <= g a + c) -> maximum (map f l) <= maximum (map g l) + c.
  Proof.
    intros Hsome H. apply maximum_le; [now destruct l |]. intros x (a & <- & Ha)%in_map_iff.
    pose proof (H a Ha). pose proof (maximum_ge _ _ (in_map g _ _ Ha)). lra.
  Qed.

  Lemma hinge_le ts top :
    0 <= top -> (forall t, In t ts -> t <= top) -> maximum (0 :: ts) ^ 2 <= top ^ 2.
  Proof.
    intros Htop H. apply pow_incr. split; [apply maximum_ge; now left |].
    apply maximum_le; [easy |]. intros t [<- | Ht]; auto.
  Qed.

  Lemma keeps_level_spec term w t : keeps_level term = true -> 0 <= t ->
    term_value (along w t) term <= term_value w term + Q2R (growth term) * t.
  Proof.
    destruct term as [a options]. intros H Ht. set (c := _ * t).
    assert (Hsome : options <> []) by now destruct a, options.
    assert (Hall : a <> Square -> forall f, In f options -> value (along w t) f <= value w f + c).
    { intros Ha f Hf. rewrite value_along.
      apply Rplus_le_compat_l, Rmult_le_compat_r, at_most_R; auto.
      revert f Hf. apply forallb_forall. now destruct a, options. }
    unfold term_value, options_at. destruct a; cbn [fst snd atom_value growth] in *;
      try specialize (Hall ltac:(easy)).
    all: try (replace c with 0 in * by (unfold c; cbn; lra)); try lra.
    - apply log_sum_exp_le; [now destruct options |]. set (top := log_sum_exp _).
      rewrite <- exp_0, <- (Rplus_opp_r top). fold (top - top). unfold top at 2.
      rewrite <- exps_shifted, !sum_map by now destruct options.
      apply sum_le. intros f Hf%Hall. apply exp_monotone. lra.
    - now apply maximum_shifted.
    - rewrite Rplus_0_r. apply exp_monotone. pose proof (maximum_shifted _ _ _ _ Hsome Hall). lra.
    - destruct options as [| f ?]; [easy |]. cbn [map entry nth].
      rewrite value_along, (Q2R_null _ H). lra.
    - rewrite Rplus_0_r. apply hinge_le; [apply maximum_ge; now left |].
      intros x (f & <- & Hf)%in_map_iff. apply (Rle_trans _ _ _ (Hall f Hf)). rewrite Rplus_0_r.
      apply maximum_ge. right. now apply in_map.
  Qed.

  Definition is_level (C : convex) (g : gold) :=
    forallb (fun f => Qle_bool 0 (rate f)) (conditions C) &&
    forallb (fun e => keeps_level (term_at C (fst e))) (fst g) &&
    Qle_bool (total (map (fun e => snd e * growth (term_at C (fst e))) (fst g)) + rate (snd g))%Q 0.

  Theorem is_level_spec C g w t : proper g = true -> is_level C g = true -> 0 <= t ->
    domain (problem_of C) w ->
    domain (problem_of C) (along w t) /\ gold_value C (along w t) g <= gold_value C w g.
  Proof.
    intros Hg [[Hdomain Hterms]%andb_prop Hgrowth%at_most_R]%andb_prop Ht.
    rewrite forallb_forall in *. rewrite !conditions_spec, !Forall_forall. intros Hw. split.
    { intros f Hf. apply (Rle_trans _ _ _ (Hw f Hf)), never_falls; auto. }
    rewrite Q2R_plus, total_sum, RMicromega.Q2R_0 in Hgrowth.
    unfold gold_value. rewrite value_along.
    apply (Rmult_le_compat_r t) in Hgrowth; [| easy].
    rewrite Rmult_plus_distr_r, <- sum_scale in Hgrowth. set (grown := sum _ _) in Hgrowth.
    set (after := sum _ _). set (before := sum _ _). enough (after <= before + grown) by lra.
    unfold before, grown. rewrite <- sum_plus. apply sum_le. intros [k c] Hk.
    rewrite Q2R_mult, Rmult_assoc, <- Rmult_plus_distr_l.
    apply Rmult_le_compat_l; [exact (proper_weights _ _ _ Hg Hk) | apply keeps_level_spec; auto].
  Qed.

  (** * An exact optimum: from the start u, each term tends to its tangent *)

  Variable u : point.
  Let ray := along (at_point u).

  Definition ends_below f g := let room := minus g f in
    if rises room then true else Qle_bool 0 (rate room) && holds_at bits u room.

  Lemma ends_below_spec f g :
    ends_below f g = true -> eventually (fun t => value (ray t) f <= value (ray t) g).
  Proof.
    unfold ends_below. destruct (rises _) eqn:Rises.
    - intros _. apply (weaken _ _ (rises_spec _ (at_point u) 0 Rises)).
      intros t. unfold ray. rewrite value_minus. lra.
    - intros [Hrate H%holds_at_spec]%andb_prop. apply always. intros t Ht.
      pose proof (never_falls _ (at_point u) t Hrate Ht).
      rewrite !value_minus in *. unfold ray. lra.
  Qed.

  Lemma all_below_spec options top : forallb (fun f => ends_below f top) options = true ->
    eventually (fun t => forall x, In x (map (value (ray t)) options) -> x <= value (ray t) top).
  Proof.
    rewrite forallb_forall. intros H.
    apply (weaken _ _ (each _ options (fun f Hf => ends_below_spec f top (H f Hf)))).
    intros t Ht x (f & <- & Hf)%in_map_iff. auto.
  Qed.

  Definition exp_ends_below f (r : Q) :=
    if less 0 r then ends_below f (log_of r) else Qle_bool 0 r && rises (minus [] f).

  Lemma exp_ends_below_spec f r :
    exp_ends_below f r = true -> tends_below (fun t => exp (value (ray t) f)) (fun _ => Q2R r).
  Proof.
    unfold exp_ends_below. destruct (less 0 r) eqn:Hr.
    - apply less_R in Hr. rewrite RMicromega.Q2R_0 in Hr. intros H%ends_below_spec.
      apply stays_below, (weaken _ _ H). intros t Ht%exp_monotone.
      now rewrite value_log_of, exp_ln in Ht.
    - intros [?%at_most_R H]%andb_prop gap Hgap.
      apply (weaken _ _ (rises_spec _ (at_point u) (- ln gap) H)). intros t.
      rewrite value_minus, value_nil. intros Ht.
      enough (Hle : exp (value (ray t) f) <= exp (ln gap)) by (rewrite exp_ln in Hle; lra).
      apply exp_monotone. unfold ray. lra.
  Qed.

  (* An affine form that the term tends to, if it `touches`. *)
  Definition limit (t : term) (r : list Q) : form :=
    let '(slope, option) := hd (0%Q, []) (filter (fun e => less 0 (fst e)) (combine r (snd t))) in
    match fst t with
    | LogSumExp => minus option (log_of slope)
    | Maximum => option
    | Exp => number (total r)
    | Square | SquaredHinge => number (total r * total r * (1 # 4))
    | NonPositive | Zero => []
    end.

  Definition touches (t : term) (r : list Q) (top : form) :=
    let half := number (total r * (1 # 2)) in
    match t with
    | (_, []) => false
    | (LogSumExp, options) => let pairs := combine r options in
        (length r =? length options) && Qeq_bool (total r) 1 &&
        forallb (fun e => exp_ends_below (minus (snd e) top) (fst e)) pairs
    | (Maximum, options) => forallb (fun f => ends_below f top) options
    | (Exp, options) => forallb (fun f => exp_ends_below f (total r)) options
    | (Square, f :: _) => ends_below f half && ends_below half f
    | (SquaredHinge, options) =>
        Qle_bool 0 (total r) && forallb (fun f => ends_below f half) options
    | _ => true
    end.

  Lemma log_sum_exp_touches r options top : options <> [] -> length r = length options ->
    Q2R (total r) = 1 ->
    forallb (fun e => exp_ends_below (minus (snd e) top) (fst e)) (combine r options) = true ->
    tends_below (fun t => log_sum_exp (map (value (ray t)) options)) (fun t => value (ray t) top).
  Proof.
    intros Hsome (pairs & -> & -> & ->)%unzipped Hone H gap Hgap. rewrite forallb_forall in H.
    assert (Hsum := sum_tends_below _ _ pairs (fun e He => exp_ends_below_spec _ _ (H e He))).
    apply (weaken _ _ (Hsum _ Hgap)).
    intros t. rewrite <- total_sum, Hone. set (ts := map _ (map _ _)). set (c := value (ray t) top).
    rewrite (sum_ext _ (fun e => exp (value (ray t) (snd e) - c)))
      by (intros; now rewrite value_minus).
    pose proof (exps_shifted ts c ltac:(now destruct pairs)) as E. unfold ts at 1 in E.
    rewrite !sum_map in E. pose proof (exp_ineq1_le (log_sum_exp ts - c)). unfold form in *. lra.
  Qed.

  Lemma touches_spec term r : touches term r (limit term r) = true ->
    tends_below (fun t => term_value (ray t) term) (fun t => value (ray t) (limit term r)).
  Proof.
    destruct term as [a [| first others]]; [now destruct a |]. unfold limit.
    destruct (hd _ _) as [slope option]. unfold term_value, options_at.
    destruct a; cbn [touches fst snd atom_value]; set (options := first :: others).
    - intros [[?%Nat.eqb_eq Hone%Qeq_bool_eq%Qeq_eqR]%andb_prop ?]%andb_prop.
      apply (log_sum_exp_touches r); try easy. lra.
    - intros H%all_below_spec. apply stays_below, (weaken _ _ H). intros t. now apply maximum_le.
    - rewrite forallb_forall. intros H gap Hgap.
      apply (weaken _ _ (each _ options (fun f Hf => exp_ends_below_spec _ _ (H f Hf) _ Hgap))).
      intros t Ht. rewrite value_number.
      pose proof (Rlt_le_trans _ _ _ (exp_pos _) (Ht first (or_introl eq_refl))) as Hpos.
      rewrite <- (exp_ln _ Hpos). apply exp_monotone, maximum_le; [easy |].
      intros x (f & <- & Hf%Ht%(ln_monotone _ _ (exp_pos _)))%in_map_iff. now rewrite ln_exp in Hf.
    - intros [Hle%ends_below_spec Hge%ends_below_spec]%andb_prop.
      apply stays_below, (both _ _ _ Hle Hge).
      intros t. cbn [options map entry nth]. rewrite !value_number, !Q2R_mult. intros H1 H2.
      rewrite (Rle_antisym _ _ H1 H2). lra.
    - intros [Hr%at_most_R H%all_below_spec]%andb_prop. apply stays_below, (weaken _ _ H).
      intros t Ht%hinge_le; rewrite value_number, !Q2R_mult in *; lra.
    - intros _. apply stays_below, always. intros. apply Rle_refl.
    - intros _. apply stays_below, always. intros. apply Rle_refl.
  Qed.

  Definition is_optimal (C : convex) (g : gold) (slopes : list (list Q)) :=
    let limit_at k := limit (term_at C k) (nth k slopes []) in
    forallb (ends_below []) (conditions C) &&
    forallb (fun e => let k := fst e in touches (term_at C k) (nth k slopes []) (limit_at k))
      (fst g) &&
    ends_below (add (combination (map (fun e => (snd e, limit_at (fst e))) (fst g))) (snd g))
      (minorant C g slopes).

  Theorem is_optimal_spec C g slopes gap :
    proper g = true -> is_optimal C g slopes = true -> 0 < gap ->
    eventually (fun t => domain (problem_of C) (ray t) /\
      gold_value C (ray t) g <= value (ray t) (minorant C g slopes) + gap).
  Proof.
    intros Hg [[Hdomain Hterms]%andb_prop Hmeets%ends_below_spec]%andb_prop Hgap.
    rewrite forallb_forall in *. eapply both; [| | intros t; apply conj].
    - apply (weaken _ _ (each _ _ (fun f Hf => ends_below_spec _ _ (Hdomain f Hf)))).
      intros t Ht. now apply conditions_spec, Forall_forall.
    - assert (Hsum := sum_tends_below _ _ (fst g) (fun e He => scale_tends_below (Q2R (snd e)) _ _
        (proper_weights g (fst e) (snd e) Hg ltac:(now destruct e))
        (touches_spec _ _ (Hterms e He)))).
      apply (both _ _ _ (Hsum _ Hgap) Hmeets). intros t. unfold gold_value.
      rewrite (value_add _ (combination (map (fun e => (snd e, _)) _))), value_combination, sum_map.
      cbn [fst snd]. lra.
  Qed.
End Ray.

(** * The verdict *)

Definition some_optimum_fails P p := exists least, infimum P p least /\
  exists z lead, (z < outputs P)%nat /\ 0 < lead /\
  forall gap, 0 < gap -> exists w, domain P w /\ risk P p w < least + gap /\
    forall best, bayes P p best -> score P w best + lead <= score P w z.

(* There are finitely many outputs, so one of them is first at points that are ever nearer. *)
Lemma one_output_leads P p least lead : (0 < outputs P)%nat -> infimum P p least -> 0 < lead ->
  (forall gap, 0 < gap -> exists w, domain P w /\ risk P p w < least + gap /\
    forall best, bayes P p best -> behind P w best lead) ->
  some_optimum_fails P p.
Proof.
  intros Hsome Hleast Hlead H. exists least. split; [easy |]. apply NNPP. intros Hnone.
  destruct (common_gap (fun z gap => ~ exists w, domain P w /\ risk P p w < least + gap /\
    forall best, bayes P p best -> score P w best + lead <= score P w z) (outputs P))
    as (gap & (w & Hw & Hnear & Hbehind)%H & Hall).
  - intros z a b Hab Hb (w & ? & ? & ?). apply Hb. exists w. repeat split; auto. lra.
  - intros z Hz. apply NNPP. intros Hnogap. apply Hnone. exists z, lead. repeat split; auto.
    intros gap Hgap. apply NNPP. eauto.
  - destruct (has_least (fun z => - score P w z) _ Hsome) as (z & Hz & Hfirst).
    apply (Hall z Hz). exists w. repeat split; auto. intros best (y & ?%Hfirst & ?)%Hbehind. lra.
Qed.

Lemma same_failure P Q (A : agree P Q) p : some_optimum_fails Q p -> some_optimum_fails P p.
Proof.
  intros (least & Hleast%(same_infimum _ _ A) & z & lead & Hz & Hlead & H).
  rewrite <- (same_outputs _ _ A) in Hz. exists least. split; [easy |]. exists z, lead.
  repeat split; auto. intros gap (w & Hw%A & Hnear & Hbehind)%H. exists w.
  rewrite (same_risk _ _ A). repeat split; auto. intros best Hbest.
  rewrite !(same_score _ _ A) by (auto; apply Hbest). now apply Hbehind, (same_bayes _ _ A).
Qed.

Section Verdict.
  (* The ray starts at an exact optimum, if one is given, and otherwise anywhere near one. *)
  Variables (C : convex) (ps : list Q) (E : evidence) (d : list Q) (start : option point).
  Hypotheses (affine : link C = []) (sound : is_sound C ps E = true).
  Let P := problem_of C.
  Let p := chances ps.
  Let g := risk_of C ps (weights E).

  Definition nears_optimum :=
    match start with Some u => is_optimal (bits E) d u C g (slopes E) | None => is_level d C g end.
  Definition falls_behind excess z :=
    if is_beaten C E excess z then true else existsb (fun rival =>
      let lead := minus rival (score_at C z) in
      match start with
      | Some u => Qle_bool 0 (rate d lead) && is_positive (bits E) (substitute u lead)
      | None => false
      end || rises d lead) (scores C).

  Let starts w := match start with Some u => w = at_point u | None => True end.

  Lemma nears_optimum_spec least gap : nears_optimum = true -> infimum P p least -> 0 < gap ->
    exists w, starts w /\
    eventually (fun t => domain P (along d w t) /\ risk P p (along d w t) < least + gap).
  Proof.
    unfold nears_optimum, starts. intros H Hleast Hgap. pose proof (sound_proper _ _ _ sound) as Hg.
    destruct start as [u |].
    - exists (at_point u). split; [easy |].
      apply (weaken _ _ (is_optimal_spec _ _ _ _ _ _ (gap / 2) Hg H ltac:(lra))).
      intros t [Hin Hnear]. rewrite constant_value, <- (sound_risk _ _ _ sound) in Hnear
        by apply (sound_slopes _ _ _ sound).
      pose proof (floor_below_infimum _ _ _ _ (sound_floor _ _ _ sound) Hleast).
      split; [easy | unfold P, p; lra].
    - destruct (proj2 Hleast gap Hgap) as (w & Hw & Hnear). exists w. split; [easy |]. apply always.
      intros t Ht. destruct (is_level_spec _ _ _ w t Hg H Ht Hw) as [Hin Hle].
      rewrite <- !(sound_risk _ _ _ sound) in Hle. split; [easy | unfold P, p in *; lra].
  Qed.

  Let ends_behind least z lead := forall w, starts w -> eventually (fun t => let v := along d w t in
    domain P v -> risk P p v < least + lead -> behind P v z lead).

  Lemma falls_behind_spec least z : infimum P p least -> falls_behind (excess C ps E) z = true ->
    exists lead, 0 < lead /\ ends_behind least z lead.
  Proof.
    intros [Hleast _]. unfold falls_behind. destruct (is_beaten _ _ _ z) eqn:Beaten.
    { destruct (is_beaten_spec _ _ _ sound affine _ Beaten) as (lead & Hlead & H). exists lead.
      split; [easy |]. intros w _. apply always. intros t _ v Hv Hnear. apply (H v Hv).
      intros (better & ?%Hleast & ?). unfold P, p in *. lra. }
    intros (rival & (y & Hy & Hrival)%(In_nth _ _ []) & H)%existsb_exists.
    set (f := minus rival _) in H.
    enough (exists lead, 0 < lead /\
      forall w, starts w -> eventually (fun t => lead <= value (along d w t) f)) as (lead & ? & Hf).
    { exists lead. split; [easy |]. intros w Hw%Hf. apply (weaken _ _ Hw). intros t Ht v _ _.
      exists y. split; [easy |]. unfold P. rewrite !affine_score by easy.
      unfold f in Ht. rewrite value_minus, <- Hrival in Ht. unfold score_at, v, form in *. lra. }
    apply orb_prop in H as [H | H]; [| exists 1; split; [lra | intros; now apply rises_spec]].
    unfold starts. destruct start as [u |]; [| easy]. apply andb_prop in H as [Hrate H].
    exists (value (at_point u) f). split.
    - rewrite <- real_substitute. exact (is_positive_spec _ _ _ H).
    - intros w ->. apply always. intros t. now apply never_falls.
  Qed.

  Definition fails := (0 <? length (scores C)) && nears_optimum &&
    let room := excess C ps E in forallb (falls_behind room) (bayes_set C ps).

  Lemma fails_spec : fails = true -> some_optimum_fails P p.
  Proof.
    intros [[Hsome%Nat.ltb_lt Hnear]%andb_prop H]%andb_prop.
    cbn zeta in H. rewrite forallb_forall in H.
    destruct (infimum_exists _ _ (sound_posed _ _ _ sound)) as [least Hleast].
    destruct (common_gap (fun z lead => bayes P p z -> ends_behind least z lead) (outputs P))
      as (lead & Hlead & Hall).
    - intros z a b Hab Hb Hz w Hw. apply (weaken _ _ (Hb Hz w Hw)). intros t Ht v Hv Hrisk.
      destruct (Ht Hv) as (y & ? & ?); [| exists y; split; [easy |]]; unfold v in *; lra.
    - intros z _. destruct (classic (bayes P p z)) as [Hz | Hz]; [| exists 1; split; [lra | easy]].
      apply bayes_set_spec, H, (falls_behind_spec least z Hleast) in Hz as (lead & ? & ?). eauto.
    - apply (one_output_leads P p least lead); auto. intros gap Hgap.
      destruct (nears_optimum_spec _ _ Hnear Hleast (Rmin_pos _ _ Hgap Hlead)) as (w & Hw & Hray).
      assert (Hbayes := each _ (bayes_set C ps) (fun z Hz =>
        let Hbest := proj2 (bayes_set_spec C ps z) Hz in Hall z (proj1 Hbest) Hbest w Hw)).
      destruct (both _ _ _ Hray Hbayes (fun t => @conj _ _)) as [t Ht].
      destruct (Ht t (Rle_refl t)) as [[Hin Hrisk] Hbehind]. exists (along d w t).
      pose proof (Rmin_l gap lead). pose proof (Rmin_r gap lead). repeat split; [easy | lra |].
      intros best Hbest%bayes_set_spec. apply Hbehind; auto. lra.
  Qed.
End Verdict.

Theorem is_failing P C (A : agree P (problem_of C)) ps E : link C = [] -> forall d start,
  is_sound C ps E && fails C ps E d start = true ->
  distribution P (chances ps) /\ some_optimum_fails P (chances ps).
Proof.
  intros Haffine d start [Hsound H]%andb_prop. split.
  - now apply (same_distribution _ _ A), (sound_distribution _ _ E).
  - now apply (same_failure _ _ A), (fails_spec _ _ E d start).
Qed.
