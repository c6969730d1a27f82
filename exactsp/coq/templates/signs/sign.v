<% extends "signs/section.v" %>
<% block lemmas %>
Lemma << name >> : <% if unknowns %>forall << unknowns | join(" ") >> : R, <% endif %><% for range in ranges %><< range >> -> <% endfor %>0 << "<" if strict else "<=" >> << formula >>.
Proof.
  intros << unknowns | join(" ") >>; intros.
  refine (signed_sign << "true" if strict else "false" >> << e >> the_box << evidence >> (<< (["the_point"] + unknowns) | join(" ") >>) _ _); [now apply << name >>_range | computed].
Qed.
<% endblock %>
