<% extends "signs/section.v" %>
<% block lemmas %>
Lemma << name >> : <% if unknowns %>forall << unknowns | join(" ") >> : R, <% endif %><% for range in ranges %><< range >> -> <% endfor %><< left >> = << right >>.
Proof.
  intros << unknowns | join(" ") >>; intros.
  refine (equal_value the_box (<< (["the_point"] + unknowns) | join(" ") >>) _ << steps >> << a >> << b >> _); [now apply << name >>_range | computed].
Qed.
<% endblock %>
