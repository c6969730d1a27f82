<% extends "exchange.v" %>
<% block form %>
Definition options (w : nat -> R) := << options >>.
Definition E := tabled << over >> << count >> options
<% for table in tables %>
  << table >><< "%nat" if loop.first >><< "." if loop.last >>
<% endfor %>

<% for equality in equalities %>
<< equality.lemma >>
<% endfor %>
<< signs | join("\n") >>
Lemma is_exchange : has_form P C E.
Proof.
  apply (tabled_form _ _ _ _ _ link); [exact two_or_more | now lazy | exact link_rises | | | |].
  - intros V. exists (entry << witness >>), (entry << shifts >>).
    unfold_tables. each; lra.
  - intros w X shift. unfold_tables.
<% for name in chart.ws.values() %>
    generalize (w << loop.index0 >>%nat). intros << name >>.
<% endfor %>
<% for row in chart.xs %>
<% set i = loop.index0 %>
    generalize (shift << i >>%nat)<% for x in row %> (X << i >>%nat << loop.index0 >>%nat)<% endfor %>. intros s<< i >> << row | join(" ") >>.
<% endfor %>
    intros H.
<% for x, value in chart.eliminated.items() %>
    assert (Hx : << x >> = << value >>) by lra. rewrite ?Hx in H |- *. clear Hx.
<% endfor %>
    decompose [and] H. clear H.
<% for pool in chart.pools %>
    assert (Hpool : log_sum_exp << pool.options >> = << pool.value >>)
      by by_probabilities [<< pool.shares | map("last") | join("; ") >>].
<% for option, share in pool.shares %>
    rewrite ?(share_is << pool.options >> (<< option >>) (<< share >>)) by lra.
<% endfor %>
    rewrite ?Hpool. clear Hpool.
<% endfor %>
<% for name, value in chart.solutions().items() %>
    assert (Hw : << name >> = << value >>) by lra. rewrite ?Hw. clear Hw.
<% endfor %>
    cbv [softmax log_sum_exp map fold_right]. each.
<% for equality in equalities %>
    + pose proof (<< equality.use >>) as H.
<% for probability, share in equality.shares.items() %>
      rewrite ?(times_one (<< probability >>) (<< share.arguments[0] >>)
        (<< share.arguments[1].arguments | join(") (") >>)) in H by lra.
<% endfor %>
      exact (eq_sym H).
<% endfor %>
  - unfold_tables. each; lra.
  - unfold_tables.
<% for _ in signs %>
    pose proof signed<< loop.index0 >>. pose proof weight<< loop.index0 >>.
<% endfor %>
    each; lra.
Qed.
<% endblock %>
<% block bound %>
  apply (exchange_bound _ _ _ _ is_exchange is_regular Hp _ _ _ _ has_rate constant_sign).
<% for _ in enough %>
  pose proof enough<< loop.index0 >>. pose proof slack<< loop.index0 >>.
<% endfor %>
  intros y i Hy. revert i. apply below_all. revert y Hy. apply below_all.
  unfold_tables. each; lra.
<% endblock %>
