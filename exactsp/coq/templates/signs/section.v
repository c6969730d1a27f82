<# The imports end with the section. #>
Section Computation.
From Coq Require Import Lra QArith_base.
Require Import Meaning Expressions Intervals Identities Lower<% block theories %><% endblock %>.
Local Open Scope R_scope.

Let the_box := << box >>.
Let the_point<% for x in unknowns %> (<< x >> : R)<% endfor %> := << point >>.
Lemma << name >>_range<% for x in unknowns %> << x >><% endfor %> :<% for range in ranges %> << range >> -><% endfor %> within the_box (<< (["the_point"] + unknowns) | join(" ") >>).
Proof.
  intros. <% if sizes %>assert (<< sizes.least >> <= INR k) by now apply (size_at_least << sizes.least >>). <% endif %>unfold the_box, the_point. in_box.
Qed.

<% block lemmas %><% endblock %>
End Computation.

