<% extends "signs/section.v" %>
<% block theories %> Shape Derivatives RateSigns<% endblock %>
<% block lemmas %>
<% set sigmoids = over == "sigmoids" %>
<% set x = "(sigmoid u)" if sigmoids else "u" %>
<% for fn, tree in numbers.items() %>
Definition << fn >> : R := << tree >>.
<% endfor %>

<% for fn, proof in proofs.items() %>
Let << fn >>_slope := << rates[fn] >>.
Definition << fn >>' (u : R) := along 0 the_point << fn >>_slope << x >>.

Lemma << fn >>_curved : curved curvature << "(fun u => %s (sigmoid u))" % fn if sigmoids else fn >> << fn >>'.
Proof.
  refine (curved_of _ _ << name >>_range _ _ _ _ << fn >>_slope << proof >> (<< "by_sigmoid" if sigmoids else "directly" >> _) _).
  computed.
Qed.

<% endfor %>
Lemma fall_positive : 0 < fall.
Proof. refine (signed_sign true << fall >> _ << positive >> _ << name >>_range _). computed. Qed.

Lemma steep : forall u, << "0 <= u -> " if over == "sum-zero" >>fall <= g' u - f' u.
Proof.
  intros u; intros.<< " destruct (sigmoid_inside u)." if sigmoids >>
  refine (steep_of _ _ << name >>_range << tied >> f_slope g_slope << fall >> << steep >> _ << x >> _); [computed | in_interval].
Qed.
<% endblock %>
