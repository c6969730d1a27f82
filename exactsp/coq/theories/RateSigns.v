(* What a regret bound asks of f and g: to be logarithms, or to have a bounded curvature. *)

From Coq Require Import Bool List Lra Psatz QArith Reals.
Require Import Shape Expressions Intervals Identities Slopes Derivatives Lower Signs.
Import ListNotations.
Local Open Scope R_scope.

Lemma logarithmic_slope weight f l :
  logarithmic weight f -> derivable_pt_lim f (1 / 2) l -> l = -2 * weight.
Proof.
  intros [offset H] Hl. apply (uniqueness_limite _ _ _ _ Hl), slopes_derivative. intros s.
  unfold unit_interval in H.
  apply (slope_local _ _ (fun x => offset + - weight * ln x) _ _ (1 / 2));
    try (intros; rewrite ?H; lra).
  replace (-2 * weight) with (0 + (0 * ln (1 / 2) + - weight * (/ (1 / 2) * 1))) by field.
  apply slope_plus, (slope_mult _ _ (fun _ => - weight)), (slope_chain _ _ (fun x => x));
    auto using slope_constant, slope_identity. apply derivative_slope, derivable_pt_lim_ln. lra.
Qed.

Theorem logarithms_ordered ties f g alpha beta : shape unit_interval ties f g -> ties (1 / 2) ->
  logarithmic alpha f -> logarithmic beta g -> 0 <= beta < alpha.
Proof.
  intros [[m Hfloor] _ Hties] (f' & g' & Hf' & Hg' & Hlt)%Hties Hf Hg. split.
  - destruct Hg as [offset Hg]. apply Rnot_lt_le. intros Hbeta.
    destruct (close_in ((m - 1 - offset) / beta)) as (x & Hx & Hlarge).
    assert (Hunit : unit_interval x) by (split; lra). destruct (Hfloor x Hunit) as [_ Hm].
    rewrite Hg in Hm by easy. specialize (Hlarge x ltac:(lra)).
    apply (Rmult_le_compat_neg_l beta) in Hlarge; [| lra].
    replace (_ * (_ / _)) with (m - 1 - offset) in Hlarge by (field; lra). lra.
  - apply (logarithmic_slope _ _ _ Hf) in Hf'. apply (logarithmic_slope _ _ _ Hg) in Hg'. lra.
Qed.

(* Equal, whichever option each of these maxima takes. *)
Fixpoint same_by_cases B kinks l r :=
  match kinks with
  | Slope a b a' b' as kink :: others =>
      let taking c c' := let table := [(Max a b, c); (kink, c')] in
        same_by_cases B others (rewritten table l) (rewritten table r) in
      taking a a' && taking b b'
  | _ => same B l r
  end.

Lemma same_by_cases_value B v kinks : within B v ->
  forall l r, same_by_cases B kinks l r = true -> value v l = value v r.
Proof.
  intros Hv. induction kinks as [| [| | | | | | a b a' b'] kinks IH]; intros l r;
    try now apply same_value.
  intros [Ha%IH Hb%IH]%andb_prop.
  destruct (slope_cases (value v a) (value v b) (value v a') (value v b')) as [[] | []];
    [rewrite !rewritten_value in Ha | rewrite !rewritten_value in Hb]; trivial;
    now repeat constructor.
Qed.

Lemma sigmoid_inside u : unit_interval (sigmoid u).
Proof.
  pose proof (exp_pos (- u)).
  assert (sigmoid u * (1 + exp (- u)) = 1) by (unfold sigmoid; field; lra).
  split; nra.
Qed.

Section OnABox.
  Variables (B : box) (v : nat -> R).
  Hypothesis in_range : within B v.

  Let function := along 0 v.

  (* f + weight * ln x neither falls nor rises. *)
  Theorem logarithmic_of f weight up down :
    let level := Add f (Mul weight (Apply Ln (Var 0))) in
    negb (occurs 0 weight) && rises B false unit_side (Num 1) level up &&
    rises B false unit_side (Num 1) (Apply Neg level) down = true ->
    logarithmic (value v weight) (function f).
  Proof.
    intros level [[Hweight%negb_true_iff Hup]%andb_prop Hdown]%andb_prop.
    assert (H : forall a b, unit_interval a -> unit_interval b -> a <= b ->
      function level a = function level b).
    { intros a b Ha%in_unit_side Hb%in_unit_side Hab.
      apply Rle_antisym; [| apply Ropp_le_cancel];
        [apply (never_falls _ _ in_range _ _ _ _ Hup) |
         apply (never_falls _ _ in_range _ _ _ _ Hdown)];
        easy. }
    exists (function level (1 / 2)). intros x Hx.
    assert (unit_interval (1 / 2)) by (split; lra).
    replace (function level (1 / 2)) with (function level x)
      by (destruct (Rle_or_lt x (1 / 2)); [| symmetry]; auto using Rlt_le).
    rewrite <- (along_constant 0 v weight x) by easy. unfold function, along. cbn. lra.
  Qed.

  (* x as a function of the score u. In terms of x, `speed` is its derivative and `score` is u. *)
  Definition scored I (x : R -> R) speed score :=
    (forall a b, a <= b -> x a <= x b) /\
    forall u, holds I (x u) /\
      derivable_pt_lim x u (function speed (x u)) /\ function score (x u) = u.

  Lemma directly : scored whole_line (fun u => u) (Num 1) (Var 0).
  Proof. repeat split; trivial. apply derivable_pt_lim_id. Qed.

  Lemma by_sigmoid : let rest := Sub (Num 1) (Var 0) in
    scored unit_side sigmoid (Mul (Var 0) rest) (Sub (Apply Ln (Var 0)) (Apply Ln rest)).
  Proof.
    split.
    - intros a b Hab. pose proof (exp_pos (- b)). pose proof (Numbers.exp_monotone (- b) (- a)).
      apply Rmult_le_compat_l, Rinv_le_contravar; lra.
    - intros u. pose proof (exp_pos (- u)). destruct (sigmoid_inside u).
      split; [apply in_unit_side, sigmoid_inside | split]; unfold function, along; cbn.
      + replace (_ * _)
          with ((0 * (1 + exp (- u)) - (0 + exp (- u) * - (1)) * 1) / Rsqr (1 + exp (- u)))
          by (unfold sigmoid, Rsqr; field; lra).
        apply (derivable_pt_lim_div (fct_cte 1) (fun u => 1 + exp (- u)));
          [apply derivable_pt_lim_const | | lra].
        apply (derivable_pt_lim_plus (fct_cte 1)), (derivable_pt_lim_comp Ropp exp);
          auto using derivable_pt_lim_const, derivable_pt_lim_exp.
        apply (derivable_pt_lim_opp id), derivable_pt_lim_id.
      + replace (1 + - sigmoid u) with (sigmoid u * exp (- u)) by (unfold sigmoid; field; lra).
        rewrite ln_mult, ln_exp; lra.
  Qed.

  Theorem curved_of I x speed score f' f curvature cover kinks convex flat :
    scored I x speed score ->
    let whole := update B 0 I in
    negb (occurs 0 curvature) && smooth_on B I f cover &&
    same_by_cases whole kinks (Mul (derive 0 whole f) speed) f' &&
    rises B false I speed f' convex &&
    rises B false I speed (Sub (Mul curvature score) f') flat = true ->
    curved (value v curvature) (fun u => function f (x u)) (fun u => function f' (x u)).
  Proof.
    intros [Hrise Hx] whole. rewrite !andb_true_iff, negb_true_iff.
    intros [[[[Hconstant Hsmooth] Hsame] Hconvex] Hflat]. split.
    - intros u. destruct (Hx u) as (Hholds & Hspeed & _).
      pose proof (within_on _ _ in_range _ _ Hholds) as Hin.
      unfold function at 2, along. rewrite <- (same_by_cases_value _ _ _ Hin _ _ Hsame).
      apply (derivable_pt_lim_comp x); trivial. eapply smooth_derivative; eassumption.
    - intros a b Hab%Hrise. destruct (Hx a) as (Ha & _ & Ea), (Hx b) as (Hb & _ & Eb).
      pose proof (never_falls _ _ in_range _ _ _ _ Hconvex _ _ Ha Hb Hab) as Hlow.
      pose proof (never_falls _ _ in_range _ _ _ _ Hflat _ _ Ha Hb Hab) as Hhigh.
      change (along 0 v curvature (x a) * function score (x a) - function f' (x a) <=
              along 0 v curvature (x b) * function score (x b) - function f' (x b)) in Hhigh.
      rewrite !along_constant, Ea, Eb in Hhigh by easy. unfold function in *. lra.
  Qed.

  Theorem steep_of T f' g' fall proof :
    has_floor B T (Sub g' f') fall proof = true ->
    forall x, holds T x -> value v fall <= function g' x - function f' x.
  Proof. intros H x. exact (floor_spec _ _ in_range _ _ _ _ x H). Qed.
End OnABox.
