<% extends "exchange.v" %>
<% block form %>
Definition stretch (u : R) := << stretch >>.
Definition gold (x : R) := << gold >>.
Definition rival (x : R) := << rival >>.
Definition each (x cost : R) := << each >>.

<< facts >>
Lemma stretches : 0 < stretch 1 /\ forall u, stretch u = stretch 1 * u.
Proof. pose proof scale_sign. unfold stretch. split; intros; lra. Qed.

Lemma as_written w y : << formula >> w y =
  written << over >> << count >> stretch gold rival each (<< costs >> y) w y.
Proof.
  unfold << (["written"] + absent) | join(", ") >>. cbv beta zeta.
  rewrite ?no_rivals, ?no_terms, ?Rplus_0_r, ?Rplus_0_l. reflexivity.
Qed.

<% set one = scope.applied("Claim.noisy") if flip else formula %>
<% set rest = "(gold 0)" if over == "OverPairs" else "0" %>
<% set ends = " (proj1 Ht) (proj2 Ht)" if over in ("OverSoftmax", "OverSigmoids") else "" %>
Lemma has_terms : matches << over >> << count >> stretch << one >>
  << "outcomes" if costs == "costs" else count >> << costs >> f << "(fun _ => 0)" if over == "OverPairs" else "g" >> << rest >>.
Proof.
<% if over == "OverPairs" %>
  now apply (by_pairs _ _ _ _ _ rival _ _ eq_refl as_written).
<% elif costs == "costs" %>
  apply (any_costs _ _ _ two_or_more _ _ _ each); [easy | assumption | exact as_written |].
  intros t c Ht Hc. exact (affine t c<< ends >> (proj1 Hc) (proj2 Hc)).
<% else %>
<% if flip %>
  apply (with_noise _ _ _ two_or_more (<< flip >>) (<< share >>) << formula >>
    (fun x => gold x + each x 0) (fun x => rival x + each x 1)); [easy | cbn [INR]; lra | | |].
  { apply (gold_and_rivals _ _ _ two_or_more _ gold rival each); [| exact as_written | |]; easy. }
<% else %>
  apply (gold_and_rivals _ _ _ two_or_more _ gold rival each); [easy | exact as_written | |].
<% endif %>
  - intros t Ht. exact (f_is t<< ends >>).
  - intros t Ht. exact (g_is t<< ends >>).
<% endif %>
Qed.

Definition is_exchange : has_form P C _ :=
<% if labels %>
  labels_form _ _ _ two_or_more stretches k _ _ _ _ eq_refl has_terms.
<% else %>
  classes_form _ _ _ two_or_more stretches _ _ _ _ _ _
    << "range%d" % scope.ranges | length if costs == "costs" else "zero_one_range" >> has_terms.
<% endif %>
<% endblock %>
<% block bound %>
  apply (plain_bound _ _ _ _ _ _ _ _ _ _ _ (<< total >>) _ is_exchange is_regular Hp has_rate).
  - exact constant_sign.
  - intros y i Hy. cbn [C contest_of size].
<% if costs == "costs" %>
    assert (0 <= sum_below k (costs y)) by (apply Sums.sum_nonneg; intros; apply range<< scope.ranges | length >>).
<% if over == "OverSoftmax" %>
    apply Rmult_le_compat_neg_l; [destruct weights_ordered; lra | easy].
<% else %>
    lra.
<% endif %>
<% else %>
    rewrite zero_one_total by << "apply bit_below" if labels else "exact Hy" >>. cbn [INR]. lra.
<% endif %>
  - pose proof enough0. pose proof slack0.
    unfold << "alpha, beta" if over == "OverSoftmax" else "fall, curvature" >>. cbn [INR]. lra.
<% endblock %>
