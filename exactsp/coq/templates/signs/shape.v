<% extends "signs/section.v" %>
<% block theories %> Shape Signs<% endblock %>
<% block lemmas %>
<% set inside = "unit_interval" if unit else "any_real" %>
<% set in_side = "in_unit_side" if unit else "in_whole_line" %>
<% for fn, tree in trees.items() %>
Definition << fn >> (x : R) := << tree >>.
Let << fn >>_expression := << expressions[fn] >>.
<% endfor %>

<% if over == "pairs" %>
Lemma has_shape : pair_shape f.
Proof.
  refine (pair_shape_of _ _ << name >>_range f_expression
    << floors.f >>
    << falls >>
    << smooth >>
    << strictly >> _).
  computed.
Qed.
<% else %>
Definition ties (x : R) := << ties >>.

Lemma has_shape : shape << inside >> ties f g.
Proof.
  refine (shape_of _ _ << name >>_range _ ties _ << tied >> f_expression g_expression
    << floors.f >>
    << floors.g >>
    << falls >>
    << smooth >>
    << strictly >>
    << in_side >> _ _); [unfold ties, unit_interval; intros; in_interval | computed].
Qed.
<% endif %>
<% for fn, limit in limits.items() %>
<% set end = "top" if fn == "g" else "bottom" %>

Lemma << fn >>_grows : grows_at_<< end >> << inside >> << fn >>.
Proof.
  refine (grows _ _ << name >>_range _ _ _ _ << fn >>_expression << limit >> (<< "unit" if unit else "reals" >>_<< end >> _) _).
  computed.
Qed.
<% endfor %>

Lemma link_rises : forall a b, << inside >> a -> << inside >> b -> a < b -> link a < link b.
Proof.
  refine (rises_strictly _ _ << name >>_range _ _ link_expression << rises >> << in_side >> _). computed.
Qed.
<% endblock %>
