Module Claim.
From Coq Require Import List Reals.
Require Import Meaning.
Import ListNotations.
Local Open Scope R_scope.

<< setting >>
<% if given %>
Definition given (p : nat -> R) :=
  << given >>.

<% endif %>
<% if distribution %>
Definition p := entry [
<< distribution >>
].

<% endif %>
Definition statement :=
<% if binders %>
  forall << binders | join(" ") >>,<% for range in ranges %> << range >> -><% endfor +%>
<% endif %>
  let P := << problem >> in
<% if distribution %>
  distribution P p /\<< " given p /\\" if given >>
<% elif given %>
  (exists p, distribution P p /\ given p) /\
  forall p, distribution P p -> given p ->
<% else %>
  forall p, distribution P p ->
<% endif %>
  exists least, infimum P p least /\
<% if verdict in ("consistent", "inconsistent") %>
  exists gap, 0 < gap /\
  forall w z, domain P w -> risk P p w < least + gap -> predicts P w z -> << "~ " if verdict == "inconsistent" >>bayes P p z.
<% elif verdict == "some-optimum-fails" %>
  exists z lead, (z < outputs P)%nat /\ 0 < lead /\
  forall gap, 0 < gap -> exists w, domain P w /\ risk P p w < least + gap /\
    forall best, bayes P p best -> score P w best + lead <= score P w z.
<% elif verdict == "bound" %>
  forall w z best, domain P w -> predicts P w z -> bayes P p best ->
  << constant >> * (expected_cost P p z - expected_cost P p best) ^ << power >> <= risk P p w - least.
<% elif verdict == "refuted" %>
  exists w z best, domain P w /\ predicts P w z /\ bayes P p best /\
  risk P p w - least < << constant >> * (expected_cost P p z - expected_cost P p best) ^ << power >>.
<% endif %>

End Claim.
