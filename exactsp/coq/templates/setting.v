<% for remark in remarks %>
(* << remark >> *)

<% endfor %>
<% for name, what, shared, entries in tables %>
(* << what >> *)
Definition << name >> << binders >> : list R :=
<% for letter, formula in shared %>
  let << letter >> := << formula >> in
<% endfor %>
[
<< entries >>
].

<% endfor %>
<% if constraints %>
Definition allowed << unknowns >> :=
  << constraints | join(" /\\\n  ") >>.

<% endif %>
<% if costs %>
(* A row for each truth, and a column for each output. *)
Definition costs << parameters >>: list (list R) := [
<< costs >>
].

<% endif %>
<% if noise %>
(* A row for each truth: how often each label is seen in its place. *)
Definition noise << parameters >>: list (list R) := [
<< noise >>
].

<% endif %>
(* The unknowns are the first entries of w. *)
Definition on {X} f (w : nat -> R) : X := << (["f"] + arguments) | join(" ") >>.

Definition setting << parameters >>: problem := {|
  truths := << truths >>;
  outputs := << outputs >>;
  domain w := << "on allowed w" if constraints else "True" >>;
<% if noise %>
  loss w y := sum_below << truths >> (fun seen => cell << applied("noise") >> y seen * entry (on << applied("losses") >> w) seen);
<% else %>
  loss w y := entry (on << applied("losses") >> w) y;
<% endif %>
  score w z := entry (on << applied("scores") >> w) z;
  cost y z := << "cell %s y z" % applied("costs") if costs else "if Nat.eqb y z then 0 else 1" >>
|}.
