(* A regret bound for every distribution, from evidence that one computation checks. *)

From Coq Require Import Arith Bool Lia List Lra QArith Qreals Reals.
Require Import Sums Meaning Verdicts Convex Duality Facts Sites Lemmas Conditions Scores.
Require Import Descent Cases Symmetry.
Import ListNotations.
Local Open Scope R_scope.

Record proved_pair := {
  predicted : nat;
  better : nat;
  anchor : option point;  (* it predicts that output *)
  proofs : list cases     (* for each alternative of what is given *)
}.

Record evidence := {
  some_point : point;
  floors : list (list (list Q));  (* for each truth, the slopes of each term *)
  places : list choice;           (* the slope that each probability of the link is *)
  share : Q; most : Q; light_floors : list (list (list Q));  (* for the anchors *)
  pairs : list proved_pair;
  own_likes : list nat;
  symmetries : list symmetry;
  routes : list (list nat)        (* for each pair, a symmetry that takes it towards a proved one *)
}.

Section Bounds.
  Variables (bits : positive) (C : convex) (alternatives : list (list condition)).
  Variables (constant : Q) (exponent : nat) (E : evidence).
  Let P := problem_of C.
  Let bounded := bounded C alternatives (fun regret => Q2R constant * regret ^ exponent).

  Definition excess_cost z best := tabulated P (fun y => cost_at C y z - cost_at C y best)%Q.

  Lemma expected_excess p z best : expectation P p (excess_cost z best) = regret P p z best.
  Proof.
    unfold excess_cost. rewrite expectation_tabulated.
    now rewrite (mean_ext _ _ _ _ (fun y _ => Q2R_minus _ _)), mean_minus.
  Qed.

  (* Both lists are in the order of the kernel's. *)
  Definition about_p z best : list condition :=
    (Above, tabulated P (fun _ => 1%Q)) :: (Above, excess_cost z best) ::
    map (fun y => (AtLeast, mass P y)) (seq 0 (truths P)) ++
    map (fun other => (AtLeast, excess_cost other best)) (seq 0 (outputs P)).
  Definition about_w z : list fact :=
    let forms := score_forms C (fun f => f) (places E) in
    (Above, number 1) :: flat_map facts_of (sites_of C) ++
    map (fun other => (AtLeast, minus (nth z forms []) (nth other forms []))) (seq 0 (outputs P)).

  Lemma about_p_holds p z best : distribution P p -> bayes P p best -> 0 < regret P p z best ->
    Forall (meets P p) (about_p z best).
  Proof.
    intros Hp [_ Hbest] Hregret. repeat apply Forall_cons; [| | apply Forall_app; split];
      rewrite ?Forall_map, ?Forall_forall; unfold meets; cbn [fst snd has].
    - rewrite expectation_tabulated, mean_const by easy. lra.
    - now rewrite expected_excess.
    - intros y Hy%in_range. rewrite expectation_mass by easy. now apply Hp.
    - intros other Ho%in_range%Hbest. rewrite expected_excess. unfold regret. lra.
  Qed.

  Hypothesis Hplaces : well_placed C (fun f => f) (places E) = true.

  Lemma about_w_holds w z :
    domain P w -> predicts P w z -> Forall (holds (extended (terms C) w)) (about_w z).
  Proof.
    intros Hw [Hz Hfirst]. apply Forall_cons; [cbn; lra | apply Forall_app; split].
    - apply Forall_flat_map, Forall_forall. intros s (k & _ & <-)%(In_nth _ _ nowhere).
      eapply facts_hold, site_described, Hw.
    - apply Forall_map, Forall_forall. intros other Ho%in_range. unfold holds. cbn [fst snd has].
      rewrite value_minus, !(value_score _ _ _ w w) by easy. apply Hfirst in Ho. fold P. lra.
  Qed.

  Definition proves (e : proved_pair) :=
    let z := predicted e in let facts := about_w z in
    match anchor e, link C with
    | None, _ => true
    | Some u, [] =>
        in_domain bits C u && first_at bits C u z &&
        anchors bits C (share E) (most E) (light_floors E) u
    | Some _, _ => false
    end &&
    all_pairs (fun given =>
      closes bits C constant exponent (most E) (if anchor e then true else false)
        (excess_cost z (better e)) (about_p z (better e) ++ given) facts) alternatives (proofs e).

  Lemma proves_sound e : proves e = true -> bounded (predicted e) (better e).
  Proof.
    intros [Hanchor Hcases]%andb_prop p m w Hp (given & Hgiven & Hmeets)%Exists_exists.
    intros Hm Hw Hfirst Hbest Hregret.
    destruct (all_pairs_spec _ _ _ _ Hcases Hgiven) as [tree Htree].
    assert (H : forall v, domain P v -> predicts P v (predicted e) ->
      ((if anchor e then true else false) = true -> tame C (share E) (most E) p v) ->
      Q2R constant * regret P p (predicted e) (better e) ^ exponent <= risk P p v - m).
    { intros v Hv Hpredicts Htame. rewrite <- expected_excess.
      revert Htree. apply (closes_sound _ _ _ _ _ _ _ p v m (share E)); auto using about_w_holds.
      - now rewrite expected_excess.
      - apply Forall_app. auto using about_p_holds. }
    destruct (anchor e) as [u |]; [| now apply H]. destruct (link C) eqn:Hlink; [| easy].
    apply andb_prop in Hanchor as [[Hu%in_domain_spec Hpredicts]%andb_prop Hfloors].
    apply (first_at_spec _ _ _ _ Hlink) in Hpredicts.
    (* If the anchor is the better point, it takes the place of w. *)
    destruct (Rle_dec (risk P p w) (risk P p (at_point u))) as [Hlow |].
    - exact (H w Hw Hfirst (fun _ => anchored _ _ _ _ _ _ _ _ Hfloors Hp Hlow)).
    - specialize (H _ Hu Hpredicts (fun _ => anchored _ _ _ _ _ _ _ _ Hfloors Hp (Rle_refl _))).
      fold P. lra.
  Qed.

  Fixpoint reaches fuel z best :=
    if existsb (fun e => (predicted e =? z) && (better e =? best)) (pairs E) then true else
    match fuel, nth_error (symmetries E) (nth best (nth z (routes E) []) O) with
    | S fuel, Some s => reaches fuel (nth z (on_outputs s) O) (nth best (on_outputs s) O)
    | _, _ => false
    end.

  Lemma reaches_sound fuel :
    forallb proves (pairs E) = true ->
    forallb (is_symmetry C alternatives (own_likes E) (places E)) (symmetries E) = true ->
    forall z best, reaches fuel z best = true -> bounded z best.
  Proof.
    rewrite !forallb_forall. intros Hpairs Hsymmetries.
    induction fuel as [| fuel IH]; intros z best; cbn [reaches]; destruct existsb eqn:H; try easy.
    1, 2: apply existsb_exists in H as (e & He & [<-%Nat.eqb_eq <-%Nat.eqb_eq]%andb_prop);
      auto using proves_sound.
    destruct nth_error as [s |] eqn:Hs; [| easy]. apply nth_error_In, Hsymmetries in Hs.
    intros Hnext%IH. exact (by_symmetry _ _ _ _ _ _ _ _ Hplaces Hs Hnext).
  Qed.

  Definition has_optima := in_domain bits C (some_point E) &&
    all_below (truths P) (fun y => stationary C (gold_at C y) (nth y (floors E) [])).

  Lemma has_optima_sound p : has_optima = true -> distribution P p -> well_posed P p.
  Proof.
    intros [Hu%in_domain_spec H]%andb_prop Hp. split; [eauto |].
    exists (mean P p (fun y => real (minorant C (gold_at C y) (nth y (floors E) [])))).
    intros w Hw. apply mean_le; [easy |]. intros y Hy%(all_below_spec _ _ H). now apply floor_le.
  Qed.
End Bounds.

Definition checks bits C alternatives constant exponent (E : evidence) :=
  let n := outputs (problem_of C) in
  (0 <? exponent) && has_optima bits C E && well_placed C (fun f => f) (places E) &&
  forallb (proves bits C alternatives constant exponent E) (pairs E) &&
  forallb (is_symmetry C alternatives (own_likes E) (places E)) (symmetries E) &&
  let fuel := (n * n)%nat in
  all_below n (fun z =>
    all_below n (fun best => if z =? best then true else reaches E fuel z best)).

Theorem checked_bound bits C alternatives constant exponent E p :
  checks bits C alternatives constant exponent E = true -> let P := problem_of C in
  distribution P p -> meets_one P alternatives p -> regret_bound P p (Q2R constant) exponent.
Proof.
  unfold checks. rewrite !andb_true_iff.
  intros (((((?%Nat.ltb_lt & Hoptima) & Hplaces) & Hpairs) & Hsymmetries) & Hall) Hp Hgiven.
  apply by_floors; [now apply (has_optima_sound _ _ _ _ Hoptima) | easy |].
  intros m w z best Hm Hw Hfirst Hbest Hregret.
  pose proof (all_below_spec _ _ (all_below_spec _ _ Hall z (proj1 Hfirst)) best (proj1 Hbest))
    as Hpair.
  cbn beta in Hpair. destruct (Nat.eqb_spec z best) as [-> |]; [unfold regret in Hregret; lra |].
  now apply (reaches_sound _ _ _ _ _ _ Hplaces _ Hpairs Hsymmetries _ _ Hpair).
Qed.
