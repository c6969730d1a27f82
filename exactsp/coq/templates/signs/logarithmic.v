<% extends "signs/section.v" %>
<% block theories %> Shape RateSigns<% endblock %>
<% block lemmas %>
<% for fn, tree in numbers.items() %>
Definition << fn >> : R := << tree >>.
<% endfor %>

<% for fn, proof in proofs.items() %>
Lemma << fn >>_logarithmic : logarithmic << "alpha" if fn == "f" else "beta" >> << fn >>.
Proof.
  refine (logarithmic_of _ _ << name >>_range << proof >> _).
  computed.
Qed.

<% endfor %>
Lemma weights_ordered : 0 <= beta < alpha.
Proof.
  refine (logarithms_ordered _ _ _ _ _ has_shape _ f_logarithmic g_logarithmic). unfold ties. lra.
Qed.
<% endblock %>
