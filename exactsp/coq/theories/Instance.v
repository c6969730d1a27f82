(* One distribution. An output is beaten if, where it is first, some slopes put the risk above its
   value at one point. *)

From Coq Require Import Arith Bool Classical Lia List Lra Psatz QArith Qreals Reals.
Require Import Sums Meaning Verdicts Numbers Convex Agreement Duality.
Import ListNotations.
Local Open Scope R_scope.

(** * Other slopes for a term. Only those that change are read. *)

Definition lookup {A} (entries : list (nat * A)) (i : nat) :=
  option_map snd (find (fun e => fst e =? i) entries).

Fixpoint revised (r : list Q) (new : list (option Q)) :=
  match r, new with
  | a :: r, b :: new => match b with Some b => b | None => a end :: revised r new
  | _, _ => r
  end.

(* A tangent is a summand for each slope, less a function of their total. *)
Definition summand (a : atom) (r : Q) (t : form) :=
  match a with LogSumExp => minus t (log_of r) | _ => t end.
Definition of_total a (r : list Q) := match a with LogSumExp => [] | _ => conjugate a r end.

Fixpoint differences a (r : list Q) (new : list (option Q)) (options : list form) :=
  match r, new, options with
  | old :: r, Some b :: new, t :: options =>
      (b, summand a b t) :: ((- old)%Q, summand a old t) :: differences a r new options
  | _ :: r, None :: new, _ :: options => differences a r new options
  | _, _, _ => []
  end.

Definition change (t : term) r new :=
  add (combination (differences (fst t) r new (snd t)))
    (minus (of_total (fst t) r) (of_total (fst t) (revised r new))).

Lemma tangent_summands w a r : forall options, length r = length options ->
  value w (tangent (a, options) r) + value w (of_total a r) =
  sum (fun e => Q2R (fst e) * value w (summand a (fst e) (snd e))) (combine r options).
Proof.
  intros options (pairs & Hr & _ & E)%unzipped. unfold tangent. cbn [fst snd].
  rewrite value_minus, value_combination, E. destruct a; cbn [of_total summand]; try lra.
  cbn [conjugate]. rewrite value_nil, Rplus_0_r, value_combination, Hr, !sum_map, <- sum_minus.
  apply sum_ext. intros e _. rewrite value_minus. cbn [entropy fst snd]. lra.
Qed.

Lemma value_change w t r new : admits t r = true -> admits t (revised r new) = true ->
  value w (change t r new) = value w (tangent t (revised r new)) - value w (tangent t r).
Proof.
  destruct t as [a options].
  intros [Hold%Nat.eqb_eq _]%andb_prop [Hnew%Nat.eqb_eq%(tangent_summands w a) _]%andb_prop.
  pose proof (tangent_summands w a _ _ Hold) as E. unfold change. cbn [fst snd] in *.
  rewrite value_add, value_minus, value_combination.
  set (part e := Q2R (fst e) * value w (summand a (fst e) (snd e))) in *.
  enough (sum (fun s => Q2R (fst s) * value w (snd s)) (differences a r new options) =
          sum part (combine (revised r new) options) - sum part (combine r options)) by lra.
  clear. revert new options. induction r as [| old r IH]; [cbn; intros; lra |].
  intros [| [b |] new] [| t options]; cbn [differences revised combine];
    rewrite ?sum_cons, ?IH; unfold part; cbn [fst snd sum map fold_right]; rewrite ?Q2R_opp; lra.
Qed.

(** * The risk and the Bayes set *)

Definition chances (ps : list Q) := entry (map as_written ps).

Section Distribution.
  Variables (C : convex) (ps : list Q).
  Let P := problem_of C.
  Let p := chances ps.
  Let truths := seq 0 (length (golds C)).
  Let chance y := nth y ps 0%Q.

  Lemma mean_spec (f : nat -> R) :
    sum_below (length (golds C)) (fun y => p y * f y) = sum (fun y => Q2R (chance y) * f y) truths.
  Proof. apply sum_ext. intros y _. unfold p, chances. now rewrite listed_entries. Qed.

  (* The weights of the terms are added as forms, with an unknown for each term. *)
  Definition as_form : list (nat * Q) -> form := map (fun e => (Var (fst e), snd e)).
  Definition mean (f : nat -> form) := combination (map (fun y => (chance y, f y)) truths).
  Definition risk_of (weights : list (nat * Q)) : gold :=
    (weights, mean (fun y => snd (gold_at C y))).

  Definition weighs weights :=
    forallb (fun y => Qle_bool 0 (chance y)) truths && Qeq_bool (total (map chance truths)) 1 &&
    if minus (mean (fun y => as_form (fst (gold_at C y)))) (as_form weights) then true else false.

  Lemma weighs_distribution weights : weighs weights = true -> distribution P p.
  Proof.
    intros [[H Hone%Qeq_bool_eq%Qeq_eqR]%andb_prop _]%andb_prop. rewrite forallb_forall in H.
    unfold p, chances. split.
    - intros y Hy%in_range%H%at_most_R. rewrite listed_entries. unfold chance in Hy. lra.
    - rewrite total_sum, RMicromega.Q2R_1 in Hone. rewrite <- Hone.
      apply sum_ext. intros y _. apply listed_entries.
  Qed.

  Lemma weighs_risk weights w :
    weighs weights = true -> risk P p w = gold_value C w (risk_of weights).
  Proof.
    intros [_ H]%andb_prop. destruct (minus _ _) eqn:E in H; [| easy].
    set (x k := term_value w (term_at C k)). apply (f_equal (value x)) in E.
    assert (Hgold : forall g, gold_value C w g = value x (as_form (fst g)) + value w (snd g)).
    { intros g. unfold as_form, value at 1. now rewrite sum_map. }
    rewrite value_minus, value_nil in E. apply Rminus_diag_uniq in E.
    unfold risk. rewrite mean_spec, Hgold. cbn [risk_of fst snd]. rewrite <- E. unfold mean.
    rewrite !value_combination, !sum_map, <- sum_plus. apply sum_ext. intros y _.
    cbn [P problem_of loss fst snd]. rewrite Hgold. lra.
  Qed.

  Definition expected z := total (map (fun y => chance y * cost_at C y z)%Q truths).
  Definition all_outputs := seq 0 (length (scores C)).
  Definition bayes_set :=
    let costs := map (fun z => (z, expected z)) all_outputs in
    map fst (filter (fun e => forallb (fun other => Qle_bool (snd e) (snd other)) costs) costs).

  Lemma expected_spec z : expected_cost P p z = Q2R (expected z).
  Proof.
    unfold expected_cost, expected. rewrite mean_spec, total_sum.
    apply sum_ext. intros y _. now rewrite Q2R_mult.
  Qed.

  Lemma bayes_set_spec z : bayes P p z <-> In z bayes_set.
  Proof.
    unfold bayes_set. rewrite in_map_iff. split.
    - intros [Hz H]. exists (z, expected z). rewrite filter_In, forallb_forall. repeat split.
      + now apply (in_map (fun z => (z, expected z))), in_range.
      + intros e (other & <- & Ho%in_range%H)%in_map_iff. rewrite !expected_spec in Ho.
        now apply Qle_bool_iff, Rle_Qle.
    - intros (e & <- & [(y & <- & Hy%in_range)%in_map_iff H]%filter_In). split; [easy |].
      rewrite forallb_forall in H. rewrite expected_spec.
      intros other Ho%in_range%(in_map (fun z => (z, expected z)))%H%at_most_R.
      now rewrite expected_spec.
  Qed.
End Distribution.

(** * The evidence *)

(* Multipliers of the rivals' leads, and new slopes by term and by option. *)
Record reason := { rivals : list (nat * Q); steps : list (nat * list (nat * Q)) }.

Record evidence := {
  bits : positive;
  weights : list (nat * Q);  (* of the terms in the risk *)
  slopes : list (list Q);
  trial : point;
  reasons : list (nat * reason)
}.

Definition behind (P : problem) w z lead :=
  exists y, (y < outputs P)%nat /\ score P w z + lead <= score P w y.
Definition beaten (P : problem) p z := exists lead, 0 < lead /\
  forall w, domain P w -> ~ improvable P p w lead -> behind P w z lead.

Lemma beaten_unreachable P p z : beaten P p z -> unreachable P p z.
Proof.
  intros (lead & Hlead & H). exists lead. split; [easy |]. intros w Hw [_ Hfirst].
  apply NNPP. intros (y & Hy%Hfirst & ?)%(H w Hw). lra.
Qed.

Section Evidence.
  Variables (C : convex) (ps : list Q) (E : evidence).
  Let P := problem_of C.
  Let p := chances ps.
  Let g := risk_of C ps (weights E).

  Definition is_sound := weighs C ps (weights E) && stationary C g (slopes E) &&
    in_domain (bits E) C (trial E).
  Definition excess : Q :=
    ceiling (bits E) C g (trial E) - lower (bits E) (minorant C g (slopes E)).

  Hypothesis sound : is_sound = true.

  Lemma sound_distribution : distribution P p.
  Proof. apply andb_prop in sound as [[H _]%andb_prop _]. now apply weighs_distribution in H. Qed.

  Lemma sound_risk w : risk P p w = gold_value C w g.
  Proof. apply andb_prop in sound as [[H _]%andb_prop _]. now apply weighs_risk. Qed.

  Lemma sound_slopes : admitted C g (slopes E) = true /\ constant (minorant C g (slopes E)) = true.
  Proof. apply andb_prop in sound as [[_ H]%andb_prop _]. now apply andb_prop. Qed.

  Lemma sound_proper : proper g = true.
  Proof. now destruct sound_slopes as [[H _]%andb_prop _]. Qed.

  Lemma sound_floor : floor P p (real (minorant C g (slopes E))).
  Proof.
    intros w Hw. destruct sound_slopes as [H Hconstant].
    rewrite sound_risk, <- (constant_value w) by easy. now apply minorant_le.
  Qed.

  Lemma sound_trial : domain P (at_point (trial E)) /\
    risk P p (at_point (trial E)) <= real (minorant C g (slopes E)) + Q2R excess.
  Proof.
    split; [apply andb_prop in sound as [_ H]; exact (in_domain_spec _ _ _ H) |].
    pose proof (ceiling_ge (bits E) C g (trial E) sound_proper).
    pose proof (lower_le (bits E) (minorant C g (slopes E))).
    unfold excess. rewrite sound_risk, Q2R_minus. lra.
  Qed.

  Lemma sound_posed : well_posed P p.
  Proof. split; eexists; [apply sound_trial | apply sound_floor]. Qed.

  (** ** A reason *)

  Definition new_slopes (why : reason) k := option_map
    (fun new => map (lookup new) (seq 0 (length (nth k (slopes E) [])))) (lookup (steps why) k).
  Definition gain why : form := combination (map (fun '(k, c) => (c,
    match new_slopes why k with
    | Some new => change (term_at C k) (nth k (slopes E) []) new
    | None => []
    end)) (weights E)).
  Definition admissible why := forallb (fun '(k, _) =>
    match new_slopes why k with
    | Some new => admits (term_at C k) (revised (nth k (slopes E) []) new)
    | None => true
    end) (weights E).

  Lemma gain_le why w : admissible why = true -> domain P w ->
    real (minorant C g (slopes E)) + value w (gain why) <= risk P p w.
  Proof.
    destruct sound_slopes as [[Hg Hold]%andb_prop Hconstant]. unfold admissible. intros Hnew Hw.
    rewrite forallb_forall in Hold, Hnew. rewrite sound_risk, <- (constant_value w) by easy.
    unfold minorant, gain, gold_value. rewrite value_add, !value_combination, !sum_map.
    rewrite Rplus_comm, <- Rplus_assoc. apply Rplus_le_compat_r. cbn [g risk_of fst].
    rewrite <- sum_plus. apply sum_le. intros [k c] Hk. cbn [fst snd].
    destruct (orb_prop _ _ (Hold _ Hk)) as [->%Q2R_null | Hr]; [lra |].
    rewrite <- Rmult_plus_distr_l. apply Rmult_le_compat_l; [exact (proper_weights _ _ _ Hg Hk) |].
    apply Hnew in Hk. apply (domain_allows C w k) in Hw. destruct (new_slopes why k) as [new |].
    - rewrite value_change by easy. pose proof (fenchel_young _ _ _ Hk Hw). lra.
    - rewrite value_nil. pose proof (fenchel_young _ _ _ Hr Hw). lra.
  Qed.

  Definition beats (excess : Q) (z : nat) (why : reason) :=
    let leads := map (fun '(y, c) => (c, minus (score_at C y) (score_at C z))) (rivals why) in
    admissible why &&
    forallb (fun '(y, c) => (y <? length (scores C)) && Qle_bool 0 c) (rivals why) &&
    is_positive (bits E) (minus (add (gain why) (combination leads)) (number excess)).

  Definition is_beaten excess z :=
    match lookup (reasons E) z with Some why => beats excess z why | None => false end.

  Hypothesis affine : link C = [].

  Lemma affine_score w z : score P w z = value w (score_at C z).
  Proof. cbn [P problem_of score]. unfold read. now rewrite affine. Qed.

  Theorem is_beaten_spec z : is_beaten excess z = true -> beaten P p z.
  Proof.
    unfold is_beaten. destruct (lookup _ z) as [why |]; [| easy].
    intros [[Hwhy Hrivals]%andb_prop H]%andb_prop. rewrite forallb_forall in Hrivals.
    pose proof (is_positive_spec _ _ (fun _ => 0) H) as Hmargin. apply andb_prop in H as [H _].
    set (margin := minus _ _) in *. fold (real margin) in Hmargin.
    set (mass := sum (fun e => Q2R (snd e)) (rivals why)). assert (0 <= mass).
    { apply sum_nonneg. intros [y c] [_ Hc%at_most_R]%Hrivals%andb_prop. cbn [snd]. lra. }
    set (lead := real margin / (1 + mass)). exists lead. split; [apply Rdiv_lt_0_compat; lra |].
    assert (Hlead : real margin = lead + mass * lead) by (unfold lead; field; lra).
    intros w Hw Hnear. apply NNPP. intros Hfirst. apply Hnear.
    exists (at_point (trial E)). destruct sound_trial as [Hin Hceiling]. split; [easy |].
    pose proof (gain_le why w Hwhy Hw). clearbody lead. rewrite <- (constant_value w _ H) in Hlead.
    unfold margin in Hlead. rewrite value_minus, value_add, value_number in Hlead.
    enough (value w (combination (map (fun '(y, c) => (c, minus (score_at C y) (score_at C z)))
      (rivals why))) <= mass * lead) by lra.
    unfold mass. rewrite value_combination, sum_map, <- sum_scale. apply sum_le.
    intros [y c] [Hy%Nat.ltb_lt Hc%at_most_R]%Hrivals%andb_prop. cbn [fst snd].
    apply Rmult_le_compat_l; [lra |]. rewrite value_minus, <- !affine_score.
    apply Rnot_lt_le. intros Hahead. apply Hfirst. exists y. split; [easy | lra].
  Qed.
End Evidence.

(** * The verdicts *)

Definition member (l : list nat) (z : nat) := existsb (Nat.eqb z) l.

Lemma member_spec l z : member l z = true <-> In z l.
Proof.
  unfold member. rewrite existsb_exists. split; [now intros (y & ? & ->%Nat.eqb_eq) |].
  eauto using Nat.eqb_refl.
Qed.

Definition all_beaten C ps (losers : list nat) := let P := problem_of C in let p := chances ps in
  distribution P p /\ well_posed P p /\ forall z, In z losers -> beaten P p z.

Theorem by_reasons C ps E losers : link C = [] ->
  is_sound C ps E && forallb (is_beaten C E (excess C ps E)) losers = true ->
  all_beaten C ps losers.
Proof.
  intros Haffine [Hsound H]%andb_prop. rewrite forallb_forall in H.
  split; [| split]; eauto using sound_distribution, sound_posed, is_beaten_spec.
Qed.

Definition others C ps :=
  let best := bayes_set C ps in filter (fun z => negb (member best z)) (all_outputs C).

Definition refuted P p constant exponent := exists least, infimum P p least /\
  exists w z best, domain P w /\ predicts P w z /\ bayes P p best /\
  risk P p w - least < constant * regret P p z best ^ exponent.

Fixpoint raised (c : Q) (n : nat) : Q := match n with S n => c * raised c n | O => 1 end.

Definition refutes C ps E (constant : Q) exponent z best :=
  is_sound C ps E && member (bayes_set C ps) best &&
  less (excess C ps E) (constant * raised (expected C ps z - expected C ps best) exponent).

Section Verdicts.
  Variables (P : problem) (C : convex) (A : agree P (problem_of C)) (ps : list Q).
  Let p := chances ps.

  Theorem is_consistent : all_beaten C ps (others C ps) -> distribution P p /\ consistent P p.
  Proof.
    intros (Hp%(same_distribution _ _ A) & Hposed & H). split; [easy |].
    apply (same_consistent _ _ A), by_unreachable; [easy |]. intros z Hz%in_range Hwrong.
    apply beaten_unreachable, H, filter_In. split; [easy |].
    now rewrite negb_true_iff, <- not_true_iff_false, member_spec, <- bayes_set_spec.
  Qed.

  Theorem is_inconsistent :
    all_beaten C ps (bayes_set C ps) -> distribution P p /\ inconsistent P p.
  Proof.
    intros (Hp%(same_distribution _ _ A) & Hposed & H). split; [easy |].
    apply (same_inconsistent _ _ A), by_unreachable; [easy |]. intros z _ Hz%NNPP.
    now apply beaten_unreachable, H, bayes_set_spec.
  Qed.

  Theorem is_refuted E constant exponent z best :
    predicts (problem_of C) (at_point (trial E)) z ->
    refutes C ps E constant exponent z best = true ->
    distribution P p /\ refuted P p (as_written constant) exponent.
  Proof.
    intros Hfirst%(same_predicts _ _ A) [[Hsound Hbest]%andb_prop H%less_R]%andb_prop.
    apply member_spec, bayes_set_spec, (same_bayes _ _ A) in Hbest.
    split; [now apply (same_distribution _ _ A), (sound_distribution _ _ E) |].
    destruct (infimum_exists _ _ (sound_posed _ _ _ Hsound)) as [least Hleast].
    pose proof (floor_below_infimum _ _ _ _ (sound_floor _ _ _ Hsound) Hleast).
    destruct (sound_trial _ _ _ Hsound) as [Hin%A Hceiling].
    exists least. split; [now apply (same_infimum _ _ A) |].
    exists (at_point (trial E)), z, best. do 3 (split; [easy |]).
    assert (Hpower : forall c n, Q2R (raised c n) = Q2R c ^ n).
    { induction n; cbn [raised pow]; [lra | now rewrite Q2R_mult, IHn]. }
    rewrite Q2R_mult, Hpower, Q2R_minus, <- !expected_spec in H. unfold regret.
    rewrite as_written_Q2R, (same_risk _ _ A), (same_expected_cost _ _ A _ _ (proj1 Hfirst)).
    rewrite (same_expected_cost _ _ A _ _ (proj1 Hbest)). unfold p. lra.
  Qed.
End Verdicts.

(** * What a claim takes for given *)

Lemma all_positive ps :
  forallb (less 0) ps = true -> forall y, (y < length ps)%nat -> 0 < chances ps y.
Proof.
  rewrite forallb_forall. intros H y Hy%(nth_In _ 0%Q)%H%less_R.
  unfold chances. rewrite listed_entries. lra.
Qed.

Lemma inserted (first given last : Prop) : given -> first /\ last -> first /\ given /\ last.
Proof. tauto. Qed.
