(* The two regret bounds of one contest, as `exchange_bound` takes them. *)

From Coq Require Import Lra Reals.
Require Import Sums Meaning Verdicts Shape Contest Rates Exchange Arrangements.
Local Open Scope R_scope.

Lemma by_logarithms k f g alpha beta :
  logarithmic alpha f -> logarithmic beta g -> 0 <= beta < alpha ->
  improves_at (contest_of OverSoftmax k f g) (alpha * INR k) (beta - alpha) (alpha - beta).
Proof.
  intros Hf Hg Hordered m A B y z gap Hweights Hy Hz Hworse.
  apply (logarithms_gain k m A B y z alpha beta); auto. cbn [contest_of size] in *.
  rewrite (sum_below_ext _ _ (fun j => 1 * (alpha * m) + B j * (beta - alpha))).
  - rewrite sum_below_linear, sum_below_const. lra.
  - intros j (_ & _ & <-)%Hweights. ring.
Qed.

Section Curvature.
  Variables (k : nat) (f g f' g' : R -> R) (curvature fall : R).
  Hypotheses (Hk : (2 <= k)%nat) (Hfall : 0 < fall).

  Lemma curved_reals :
    curved curvature f f' -> curved curvature g g' -> (forall u, fall <= g' u - f' u) ->
    improves_at (contest_of OverReals k f g) (2 * curvature) 0 fall.
  Proof.
    intros Hf Hg Hsteep m A B y z gap Hweights Hy Hz Hworse Hgap.
    apply (curved_free_gains k m A B y z curvature fall f f' g g'); auto. lra.
  Qed.

  Lemma curved_sum_zero :
    curved curvature f f' -> curved curvature g g' -> (forall u, 0 <= u -> fall <= g' u - f' u) ->
    improves_at (contest_of OverSumZero k f g) (2 * curvature) 0 fall.
  Proof.
    intros Hf Hg Hsteep m A B y z gap Hweights Hy Hz Hworse Hgap.
    apply (curved_sum_zero_gains k m A B y z curvature fall f f' g g'); auto. lra.
  Qed.
End Curvature.

Lemma curved_sigmoids k f g f' g' curvature fall : (2 <= k)%nat -> 0 < fall ->
  curved curvature (fun u => f (sigmoid u)) f' -> curved curvature (fun u => g (sigmoid u)) g' ->
  (forall u, fall <= g' u - f' u) ->
  improves_at (contest_of OverSigmoids k f g) (2 * curvature) 0 fall.
Proof.
  intros Hk Hfall Hf Hg Hsteep m A B y z gap Hweights Hy Hz Hworse Hgap x Hx Hgreatest.
  set (u j := unread OverSigmoids (x j)).
  destruct (curved_reals k _ _ _ _ _ _ Hfall Hf Hg Hsteep
    m A B y z gap Hweights Hy Hz Hworse Hgap u) as (better & _ & Hbetter); [easy | |].
  - intros j Hj. destruct (Hx j Hj), (Hx z Hz), (Hgreatest j Hj) as [Hlt | Hsame].
    + apply Rlt_le, Rplus_lt_compat, Ropp_lt_contravar; apply ln_increasing; lra.
    + unfold u. rewrite Hsame. lra.
  - exists (read OverSigmoids k better). split; [now apply (read_in_range OverSigmoids) |].
    apply (Rle_trans _ _ _ Hbetter), Req_le, sum_below_ext. intros j Hj.
    cbn [contest_of F G]. replace (sigmoid (u j)) with (x j); [easy |]. symmetry.
    apply (read_unread OverSigmoids k Hk x u 0); auto using Rplus_0_r; easy.
Qed.
