Require Import Structured.
Local Open Scope Z_scope.

Definition total := Z.to_pos << total >>.
Definition found : evidence := {|
  champion := << champion >>%nat;
  precision := << evidence.precision >>;
  shift := << evidence.shift >>;
  weights := [
<< weights >>
  ];
  dual := [
<< dual >>
  ];
  multiple := << multiple >>;
  accuracy := << evidence.accuracy >>
|}.

Lemma complete : forall y, In y Claim.Y <-> Claim.well_formed y.
<% if space.name == "explicit" %>
Proof. intros y. apply iff_refl. Qed.
<% else %>
Proof. exact (enumeration_complete Claim.values Claim.n Claim.fits). Qed.
<% endif %>

<% set test = "less_probable" if verdict == "inconsistent" else "as_probable" %>
Lemma setting_checked : check_setting Claim.Y Claim.table total Claim.mode = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma evidence_checked :
  check_<< loss >> Claim.n Claim.values Claim.Y Claim.table total found << attained | lower >>
    (<< test >> Claim.table total Claim.mode) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

(* The definitions above and the library's agree whatever the data: no need to look inside it. *)
Opaque Claim.n Claim.values Claim.Y Claim.table Claim.well_formed found.

Theorem main : Claim.statement.
Proof.
  split.
  - exact (setting_sound _ _ complete _ _ _ setting_checked).
  - exact (<< "minimisers" if attained else "near_minimisers" >> _ _ _ complete _ _ _ _ _
      (<< loss >>_certificate _ _ _ _ _ _ _ _ evidence_checked)
      (<< test >>_sound _ _ _ _ setting_checked)<< " eq_refl" if attained >>).
Qed.
