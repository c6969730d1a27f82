From Coq Require Import List QArith Reals.
Require Import Meaning Verdicts Convex Agreement.
Import ListNotations.
Local Open Scope R_scope.

Definition data : convex := {|
terms := [
<< terms >>
];
golds := [
<< golds >>
];
link := [
<< link >>
];
scores := [
<< scores >>
];
costs := [
<< costs >>
] |}.

(* The options of each term, and of each softmax of the link, as the statement writes them. *)
Definition options (w : nat -> R) : list (list R) := [
<< options >>
].
Definition softmaxes (w : nat -> R) : list (list R) := [
<< softmaxes >>
].

Lemma agrees : agree Claim.setting (problem_of data).
Proof.
  apply (agreement _ _ options softmaxes); [reflexivity | reflexivity | | | | | |].
  - intros w. each_equal.
  - intros w. each_equal.
  - intros w. unfold_data. tauto.
  - intros w. each_equal.
  - intros w. each_equal.
<% if zero_one %>
  - apply (zero_one_costs data (truths Claim.setting)). now vm_compute.
<% else %>
  - intros y z _ _. exact (listed_costs (costs data) y z).
<% endif %>
Qed.
