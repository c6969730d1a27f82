From Coq Require Import Lia Lra NArith.
Require Import Facts Lemmas Conditions Cases Symmetry Bounds.

Definition alternatives : list (list condition) :=
<% if given in ("majority", "full_support") %>
  << given >> (problem_of data).
<% else %>
  [[<< conditions | join(";\n    ") >>]].
<% endif %>

Definition found : evidence := {|
some_point := << point >>;
floors := [
  << floors | join(";\n  ") >>];
places := << places >>;
share := << share >>; most := << most >>;
light_floors := [<< light_floors | join(";\n  ") >>];
pairs := [
<% for predicted, better, anchor, proofs in pairs %>
{| predicted := << predicted >>; better := << better >>; anchor := << "Some " + anchor if anchor else "None" >>; proofs := [
  << proofs | join(";\n  ") >>] |}<< ";" if not loop.last >>
<% endfor %>
];
own_likes := << likes >>;
symmetries := [
<% for symmetry in symmetries %>
{|<% for field, value in symmetry.items() %> << field >> := << value >><< ";\n " if not loop.last >><% endfor %> |}<< ";" if not loop.last >>
<% endfor %>
];
routes := [
  << routes | join(";\n  ") >>] |}.

Lemma checked : checks << bits >> data alternatives << constant >> << power >> found = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma bound p : distribution Claim.setting p -><< " Claim.given p ->" if given >>
  regret_bound Claim.setting p (as_written << constant >>) << power >>.
Proof.
  intros Hp%(same_distribution _ _ agrees)<< " Hgiven" if given >>. rewrite as_written_Q2R.
  apply (same_bound _ _ agrees), (checked_bound _ _ _ _ _ _ p checked Hp).
<% if given == "majority" %>
  exact (meets_majority _ p Hp Hgiven).
<% elif given == "full_support" %>
  exact (meets_full_support (problem_of data) p Hgiven).
<% elif given %>
  destruct Hp as [_ Hsum]. left. apply every_Forall. revert Hsum Hgiven.
  cbv -[Rplus Rminus Ropp Rmult Rinv Rdiv Rle Rlt IZR Q2R]. intros. repeat split; lra.
<% else %>
  repeat constructor.
<% endif %>
Qed.

<% if given %>
Lemma given_is_met : exists p, distribution Claim.setting p /\ Claim.given p.
Proof.
  exists (fun y => Q2R (at_mass << example >> y)).
  split; [apply listed_distribution; now vm_compute |].
<% if given == "majority" %>
  exists 0%nat. split; [lia | cbn [at_mass nth]; lra].
<% elif given == "full_support" %>
  refine (listed_support Claim.setting _ _). now vm_compute.
<% else %>
  cbv [Claim.given at_mass nth]. repeat split; lra.
<% endif %>
Qed.

<% endif %>
Theorem main : Claim.statement.
Proof.
<% if given %>
  split; [exact given_is_met |].
<% endif %>
<% if is_bound %>
  exact bound.
<% else %>
  intros p Hp<< " Hgiven" if given >>. refine (bound_implies_consistent _ p _ _ _ (bound p Hp<< " Hgiven" if given >>)).
  rewrite as_written_Q2R. lra.
<% endif %>
Qed.
