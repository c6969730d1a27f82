<% for remark in remarks %>
(* << remark >> *)

<% endfor %>
<% set v = "w" if not scaled else "v" %>
<% if labels %>
(* A label has two scores here. If the loss has one logit for it, that is w 1 - w 0. *)

<% elif over == "sum-zero" %>
(* Scores that must sum to 0 are written as any scores, less their mean. *)

<% endif %>
<% if labels %>
(* The loss of one label, from the scores w 0 and w 1 of its two values, when its value is y. *)
<% elif any_cost %>
(* The loss of the scores w of k outputs, when the outcome is y. To predict j costs `costs y j`. *)
<% else %>
(* The loss of the scores w of k classes, when the class is y. *)
<% endif %>
Definition formula << binders >> (w : nat -> R) (y : nat) :=
<% if scaled %>
  let v j := << scaled >> in
<% endif %>
<% if over == "softmax" %>
  let x j := exp (<< v >> j) / sum_below << count >> (fun i => exp (<< v >> i)) in
<% elif over == "sigmoids" %>
  let x j := 1 / (1 + exp (- << v >> j)) in
<% elif over == "sum-zero" %>
  let x j := << v >> j - sum_below << count >> << v >> / INR << count >> in
<% elif over == "pairs" %>
  let x j := << v >> y - << v >> j in
<% endif %>
  << parts | join("\n  + ") >>.

<% if flip %>
<% if labels %>
(* Each label is flipped, by itself, with the probability `flip`. This is its mean loss. *)
<% else %>
(* With the probability `flip` another class is seen, each alike. This is the mean loss. *)
<% endif %>
Definition noisy << binders >> (w : nat -> R) (y : nat) :=
  let flip := << flip >> in
  sum_below << count >> (fun seen =>
    (if Nat.eqb seen y then 1 - flip else flip<< "" if labels else " / (INR k - 1)" >>) * formula << variables >> w seen).

<% endif %>
<% set one = "noisy" if flip else "formula" %>
<% if labels %>
(* A set of labels is a number below 2 ^ k. The value j of the label i scores w (2 * i + j). *)
Definition bit (y i : nat) := if Nat.testbit y i then 1%nat else 0%nat.

Definition setting << binders >> : problem := {|
  truths := 2 ^ k;
  outputs := 2 ^ k;
  domain w := True;
  loss w y := sum_below k (fun i => << one >> << variables >> (fun j => w (2 * i + j)%nat) (bit y i));
  score w z := sum_below k (fun i => w (2 * i + bit z i)%nat);
  cost y z := sum_below k (fun i => if Nat.eqb (bit y i) (bit z i) then 0 else 1)
|}.
<% else %>
Definition setting << binders >> : problem := {|
  truths := << "outcomes" if any_cost else "k" >>;
  outputs := k;
  domain w := True;
  loss w y := << one >> << variables >> w y;
  score w z := w z;
  cost y z := << "costs y z" if any_cost else "if Nat.eqb y z then 0 else 1" >>
|}.
<% endif %>
