(* A symmetry carries a regret bound from one pair of outputs to another. *)

From Coq Require Import Arith Bool Lia List Lra Permutation QArith Qreals Reals.
Require Import Sums Meaning Verdicts Convex Duality Alike Facts Sites Lemmas Conditions Scores.
Import ListNotations.
Local Open Scope R_scope.

Definition permutes n (l : list nat) :=
  rearranged Nat.eqb (map (fun i => nth i l O) (seq 0 n)) (seq 0 n).

Lemma permutes_spec n l : permutes n l = true -> let move i := nth i l O in
  (forall i, (i < n)%nat -> (move i < n)%nat) /\
  (forall j, (j < n)%nat -> exists i, (i < n)%nat /\ move i = j) /\
  forall f, sum_below n (fun i => f (move i)) = sum_below n f.
Proof.
  intros H%(rearranged_spec _ (fun i => i) (fun a b => proj1 (Nat.eqb_eq a b))) move.
  rewrite !map_id in H. fold move in H. repeat split.
  - intros i Hi%in_range. now apply in_range, (Permutation_in _ H), in_map.
  - intros j (i & ? & ?%in_range)%in_range%(Permutation_in _ (Permutation_sym H))%in_map_iff. eauto.
  - intros f. now rewrite !sum_below_sum, <- (sum_permuted f _ _ H), sum_map.
Qed.

(* An affine map of the unknowns. After it, each term is like the one that has this number. *)
Record substitution := { images : list form; likes : list nat }.

(* The loss for y after `there` is that for `on_truths` y, and `back` undoes this. The score of
   `on_outputs` z after `there` is that of z. *)
Record symmetry := {
  there : substitution; back : substitution; places_there : list choice;
  on_truths : list nat; on_outputs : list nat
}.

Section Symmetry.
  Variables (C : convex) (alternatives : list (list condition)).
  Let P := problem_of C.

  (** * A standard form, in which terms that are alike are one *)

  Definition matches (F : form -> form) (likes : list nat) := map (fun k =>
    let t := (fst (term_at C k), map F (snd (term_at C k))) in let like := nth k likes O in
    if alike t (term_at C like) then Some (like, shift t (term_at C like)) else None)
    (seq 0 (length (terms C))).

  Definition standard (F : form -> form) (found : list (option (nat * form))) (g : gold) :=
    fold_right (fun e so_far =>
      match nth (fst e) found None, so_far with
      | Some (like, moved), Some (weights, rest) =>
          if Qeq_bool (snd e) 0 then so_far
          else Some (add (scale (snd e) (variable like)) weights, add (scale (snd e) moved) rest)
      | _, _ => None
      end) (Some ([], F (snd g))) (fst g).

  Section Standard.
    Variables (F : form -> form) (likes : list nat) (w v : nat -> R).
    Hypothesis HF : forall f, value w (F f) = value v f.

    Lemma matched k like moved : nth k (matches F likes) None = Some (like, moved) ->
      term_value v (term_at C k) = term_value w (term_at C like) + value w moved /\
      (domain P w -> term_allows v (term_at C k)).
    Proof.
      rewrite <- nth_default_eq. unfold nth_default, matches. rewrite nth_error_map.
      destruct (nth_error _ k) as [i |] eqn:E; [| easy].
      replace i with k; cycle 1.
      { rewrite <- (nth_error_nth _ _ O E), seq_nth; [easy |].
        rewrite <- (length_range (length (terms C)) 0). apply nth_error_Some. congruence. }
      cbn [option_map]. destruct alike eqn:H; [intros [= <- <-] | easy].
      destruct (alike_sound w _ _ H) as [<- Hallowed]. revert Hallowed.
      unfold term_value, term_allows, options_at. cbn [fst snd]. rewrite map_map, (map_ext _ _ HF).
      split; [easy |]. intros Hw. apply Hallowed, domain_allows, Hw.
    Qed.

    Lemma value_standard g :
      forall weights rest, standard F (matches F likes) g = Some (weights, rest) ->
      gold_value C v g = value (fun k => term_value w (term_at C k)) weights + value w rest.
    Proof.
      unfold gold_value, standard. induction (fst g) as [| [k c] l IH]; intros weights rest.
      - intros [= <- <-]. now rewrite HF.
      - cbn [fold_right fst snd]. destruct (nth k _ None) as [[like moved] |] eqn:E; [| easy].
        destruct fold_right as [[a b] |]; [| easy]. specialize (IH a b eq_refl).
        rewrite sum_cons. cbn [fst snd]. destruct (Qeq_bool c 0) eqn:Null.
        + intros [= <- <-]. rewrite (Q2R_null _ Null). lra.
        + remember (variable like) as term eqn:Hterm. intros [= <- <-].
          rewrite !value_add, !value_scale, Hterm, value_variable, (proj1 (matched _ _ _ E)). lra.
    Qed.
  End Standard.

  Variables (own_likes : list nat) (places : list choice).

  Definition carries (A : substitution) (from to : nat -> nat) :=
    let F := substitute (images A) in let found := matches F (likes A) in
    let own := matches (fun f => f) own_likes in
    all_below (length (terms C)) (fun k =>
      match fst (term_at C k), nth k found None with
      | (NonPositive | Zero), None => false
      | _, _ => true
      end) &&
    all_below (truths P) (fun y =>
      match standard F found (gold_at C (from y)), standard (fun f => f) own (gold_at C (to y)) with
      | Some (a, b), Some (c, d) => same_form a c && same_form b d
      | _, _ => false
      end).

  Lemma carries_sound A from to w : carries A from to = true -> domain P w ->
    let v := image (images A) w in
    domain P v /\ forall y, (y < truths P)%nat -> loss P v (from y) = loss P w (to y).
  Proof.
    intros [Hterms Hlosses]%andb_prop Hw v. pose proof (value_substitute (images A) w) as HF. split.
    - apply Forall_nth. intros k d Hk. rewrite (nth_indep _ d (Zero, []) Hk). fold (term_at C k).
      apply (all_below_spec _ _ Hterms) in Hk. destruct (nth k _ None) as [[] |] eqn:E.
      + now apply (matched _ _ _ _ HF _ _ _ E).
      + unfold term_allows. now destruct (fst (term_at C k)).
    - intros y H%(all_below_spec _ _ Hlosses). cbn [P problem_of loss]. unfold v.
      destruct standard as [[a b] |] eqn:After; [| easy].
      destruct (standard (fun f => f)) as [[c d] |] eqn:Before; [| easy].
      apply andb_prop in H as [Hweights Hrest].
      rewrite (value_standard _ _ _ _ HF _ _ _ After),
        (value_standard _ _ w w (fun _ => eq_refl) _ _ _ Before).
      f_equal; now apply same_value.
  Qed.

  (** * Symmetries of the whole problem *)

  Definition is_symmetry (s : symmetry) :=
    let truth y := nth y (on_truths s) O in let output z := nth z (on_outputs s) O in
    let F := substitute (images (there s)) in
    let after := score_forms C F (places_there s) in
    let before := score_forms C (fun f => f) places in
    let same (c d : condition) := implies (fst d) (fst c) &&
      all_below (truths P) (fun y => Qeq_bool (at_mass (snd c) y) (at_mass (snd d) (truth y))) in
    permutes (truths P) (on_truths s) && permutes (outputs P) (on_outputs s) &&
    carries (there s) (fun y => y) truth && carries (back s) truth (fun y => y) &&
    well_placed C F (places_there s) &&
    all_below (outputs P) (fun z => same_form (nth (output z) after []) (nth z before []) &&
      all_below (truths P) (fun y => Qeq_bool (cost_at C y (output z)) (cost_at C (truth y) z))) &&
    forallb (fun old => existsb (forallb (fun c => existsb (same c) old)) alternatives)
      alternatives.

  Variable bound : R -> R.  (* of the regret *)

  Definition bounded z best := forall p m w,
    distribution P p -> meets_one P alternatives p -> floor P p m ->
    domain P w -> predicts P w z -> bayes P p best -> 0 < regret P p z best ->
    bound (regret P p z best) <= risk P p w - m.

  Theorem by_symmetry s z best : well_placed C (fun f => f) places = true -> is_symmetry s = true ->
    bounded (nth z (on_outputs s) O) (nth best (on_outputs s) O) -> bounded z best.
  Proof.
    unfold is_symmetry. rewrite !andb_true_iff.
    intros Hplaces ((((((Htruths & Houtputs) & Hthere) & Hback) & Hplaced) & Hsame) & Hgiven) H.
    apply permutes_spec in Htruths as (Htruth & _ & Hsum), Houtputs as (Houtput & Honto & _).
    intros p m w Hp Hmeets Hm Hw [Hz Hfirst] [Hbest Hbayes].
    destruct (carries_sound _ _ _ w Hthere Hw) as [Hv Hloss].
    set (q y := p (nth y (on_truths s) O)). set (v := image _ w) in *.
    assert (Hmean : forall f g, (forall y, (y < truths P)%nat -> f y = g (nth y (on_truths s) O)) ->
      mean P q f = mean P p g).
    { intros f g E. unfold mean. rewrite <- (Hsum (fun y => p y * g y)). apply sum_below_ext.
      now intros y ->%E. }
    assert (Hof : forall a, (a < outputs P)%nat -> let b := nth a (on_outputs s) O in
      score P v b = score P w a /\ expected_cost P q b = expected_cost P p a).
    { intros a Ha. destruct (andb_prop _ _ (all_below_spec _ _ Hsame a Ha)) as [Hscore Hcosts].
      split.
      - unfold P. rewrite <- (value_score C _ _ w w Hw (fun _ => eq_refl) _ Hplaces Ha).
        rewrite <- (value_score C _ _ w v Hw (value_substitute _ w) _ Hplaced (Houtput a Ha)).
        now apply same_value.
      - apply Hmean. now intros y E%(all_below_spec _ _ Hcosts)%Qeq_bool_eq%Qeq_eqR. }
    unfold regret. rewrite <- (proj2 (Hof z Hz)), <- (proj2 (Hof best Hbest)).
    replace (risk P p w) with (risk P q v) by now apply Hmean. apply H.
    - split; [intros; now apply Hp, Htruth | now rewrite <- (proj2 Hp), <- (Hsum p)].
    - apply Exists_exists in Hmeets as (old & Hold & Hmeets). rewrite forallb_forall in Hgiven.
      apply Hgiven, existsb_exists in Hold as (new & Hnew & Hall). apply Exists_exists.
      exists new. split; [easy |]. rewrite Forall_forall, ?forallb_forall in *.
      intros c (d & Hd%Hmeets & [Hsign Hrow]%andb_prop)%Hall%existsb_exists.
      apply (has_implied _ _ _ Hsign). unfold expectation. erewrite Hmean; [exact Hd |].
      now intros y E%(all_below_spec _ _ Hrow)%Qeq_bool_eq%Qeq_eqR.
    - intros u [Hu%Hm E]%(carries_sound _ _ _ u Hback).
      apply (Rle_trans _ _ _ Hu), Req_le, eq_sym, Hmean. now intros y <-%E.
    - easy.
    - split; [now apply Houtput |]. intros ? (a & Ha & <-)%Honto.
      rewrite (proj1 (Hof a Ha)), (proj1 (Hof z Hz)). now apply Hfirst.
    - split; [now apply Houtput |]. intros ? (a & Ha & <-)%Honto.
      rewrite (proj2 (Hof a Ha)), (proj2 (Hof best Hbest)). now apply Hbayes.
  Qed.
End Symmetry.
