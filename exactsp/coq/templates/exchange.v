From Coq Require Import Lia List Lra Reals.
Require Import Signs Meaning Verdicts Shape Contest Exchange Arrangements.
Require Import << "Loads" if constant else "Pairs" if over == "OverPairs" else "Moves" >> << theory >>.
Import ListNotations.
Local Open Scope R_scope.

Section Proof.
<% for binder in scope.binders %>
Variables << binder >>.
<% endfor %>
<% for range in scope.ranges %>
Hypothesis range<< loop.index >> : << range >>.
<% endfor %>

<< shape >>
Definition P := << scope.applied("Claim.setting") >>.
Definition C := contest_of << over >> << count >> f << "(fun _ => 0)" if over == "OverPairs" else "g" >>.

Lemma two_or_more : (2 <= << count >>)%nat.
Proof. lia. Qed.

Lemma is_regular : regular C.
Proof.
<% if over == "OverPairs" %>
  apply (contest_regular _ _ two_or_more). destruct (pair_floor _ has_shape) as [m Hm].
  exists (Rmin m 0). split; [eapply Rle_trans; [apply Rmin_l | apply Hm] | apply Rmin_r].
<% else %>
  apply (contest_regular _ _ two_or_more), (bounded_below _ _ _ _ has_shape).
<% endif %>
Qed.

<% block form %><% endblock %>

<% if constant %>
<< enough | join("\n") >>
<% if over == "OverSoftmax" %>
Definition has_rate := by_logarithms << count >> _ _ _ _ f_logarithmic g_logarithmic weights_ordered.
<% elif over == "OverSigmoids" %>
Definition has_rate :=
  curved_sigmoids _ f g _ _ _ _ two_or_more fall_positive f_curved g_curved steep.
<% else %>
Definition has_rate :=
  curved_<< "reals" if over == "OverReals" else "sum_zero" >> << count >> _ _ _ _ _ _ fall_positive f_curved g_curved steep.
<% endif %>

Theorem verdict p : distribution P p -> regret_bound P p (<< constant >>) 2.
Proof using All.
  intros Hp.
<% block bound %><% endblock %>
Qed.
<% else %>
Theorem verdict p : distribution P p -> consistent P p.
Proof using All.
  intros Hp. apply (exchange_consistent _ _ _ _ is_exchange is_regular Hp).
  intros m A B y z Hweights Hy Hz Hworse.
<% if over == "OverSoftmax" %>
  apply (simplex_gains _ _ _ _ _ _ _ _ _ Hweights Hy Hz Hworse has_shape).
  pose proof (size_positive _ two_or_more) as Hsize. pose proof (Rinv_0_lt_compat _ Hsize).
<% if most %>
  assert (/ << most.denominator >> <= / INR << count >>) by (apply Rinv_le_contravar; [easy | cbn [INR]; lra]).
<% endif %>
  unfold ties. cbn [C contest_of size]. intros. lra.
<% elif over == "OverSumZero" %>
  exact (sum_zero_gains _ _ _ _ _ _ _ _ _ Hweights Hy Hz Hworse has_shape (fun _ H => H) g_grows).
<% elif over == "OverPairs" %>
  destruct (pairs_gain << count >> A y z (sum_zero << count >>) f) as (gap & Hgap & H); auto using has_shape.
  - apply Hweights.
  - destruct (Hweights y Hy), (Hweights z Hz). lra.
  - exists gap. split; [easy |]. intros x Hx Hfirst. destruct (H x Hx Hfirst) as [better ?].
    exists better. unfold C. now rewrite !pairs_weighted.
<% else %>
  apply (free_gains _ _ _ _ _ _ (inside << over >>) ties f g Hweights Hy Hz Hworse);
    auto using has_shape, g_grows, f_grows.
<% endif %>
Qed.
<% endif %>
End Proof.

Theorem main : Claim.statement.
Proof. exact verdict. Qed.
