From Coq Require Import Bool Lia Lra.
Require Import Duality Instance<< " Rays" if direction >><< " Links" if link >>.

Definition ps : list Q := << chances >>.

Definition found : evidence := {|
bits := << bits >>;
weights := << weights >>;
slopes := << slopes >>;
trial := << trial >>;
reasons := [
<< reasons >>
] |}.

<% if given %>
Lemma given_is_met : Claim.given Claim.p.
Proof.
<% if given == "majority" %>
  exists << mode >>%nat. split; [lia |]. cbv [Claim.p entry nth]. lra.
<% elif given == "full-support" %>
  refine (all_positive ps _). now vm_compute.
<% else %>
  cbv [Claim.given Claim.p entry nth]. repeat split; lra.
<% endif %>
Qed.

<% endif %>
Theorem main : Claim.statement.
Proof.
<% if given %>
  apply (inserted _ _ _ given_is_met).
<% endif %>
<% if verdict == "refuted" %>
  apply (is_refuted _ _ agrees ps found << constant >> << power >> << predicted >> << best >>).
  { apply (<< "first_by_link_spec" if link else "first_at_spec" >> (bits found)); [easy |].
    vm_cast_no_check (eq_refl true). }
<% elif direction %>
  apply (is_failing _ _ agrees ps found eq_refl << direction >>
    << "(Some %s)" % start if start else "None" >>).
<% elif link %>
  apply (is_<< verdict >> _ _ agrees ps), (by_link _ _ found << near >>); [easy |].
<% else %>
  apply (is_<< verdict >> _ _ agrees ps), (by_reasons _ _ found); [easy |].
<% endif %>
  vm_cast_no_check (eq_refl true).
Qed.
