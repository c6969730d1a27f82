From Coq Require Import Arith Bool List NArith ZArith QArith Reals.
Import ListNotations.
<% if long %>

(* An integer from its digits. Coq reads a long one faster this way. *)
Definition long (digits : Number.uint) : Z := Z.of_num_uint digits.
Arguments long digits%dec_uint_scope.
<% endif %>

Module Claim.
Local Open Scope nat_scope.

(** The space. A structure lists the value of each slot; slots are numbered from 0. *)

Definition structure := list nat.
Definition n := << space.slots >>.
Definition slots := seq 0 n.
Definition value (y : structure) (i : nat) := nth i y 0.

<% if space.name == "bio" %>
(* The tags: << legend >>.
   So an I is odd, and it shares its half with the B of its type. *)
Definition values (i : nat) := filter (fun tag => Nat.even tag || (0 <? i)) (seq 0 << space.names | length >>).
Definition fits (y : structure) (i : nat) : bool :=
  Nat.even (value y i) || (value y (i - 1) / 2 =? value y i / 2).
<% elif space.name == "multiclass" %>
(* One slot, whose value is the class: << legend >>. *)
Definition values (i : nat) := seq 0 << space.size >>.
Definition fits (y : structure) (i : nat) : bool := true.
<% elif space.name == "explicit" %>
(* Each slot numbers its values from 0. The space is the list of structures in the table below. *)
Definition values (i : nat) := seq 0 (nth i [<< widths | join("; ") >>] 0).
<% else %>
<% set over = " / %d" % space.width if space.width > 1 else "" %>
(* Slot i is word i + 1. Its value is <% if over %><< space.width >> * head + label, with << legend >>.<% else %>its head.<% endif %> Head 0 is the root. *)
Definition values (i : nat) := filter (fun v => negb (v<< over >> =? S i)) (seq 0 << space.names | length >>).
Definition head (y : structure) (word : nat) := match word with 0 => 0 | S i => value y i<< over >> end.
Definition fits (y : structure) (i : nat) : bool :=
<% if space.single_root %>
  (Nat.iter n (head y) (S i) =? 0) &&                           (* heads lead to the root *)
  (length (filter (fun word => head y word =? 0) (seq 1 n)) =? 1).  (* which has one arc *)
<% else %>
  Nat.iter n (head y) (S i) =? 0.  (* heads lead to the root *)
<% endif %>
<% endif %>
<% if space.name != "explicit" %>
Definition well_formed (y : structure) :=
  length y = n /\ forall i, i < n -> In (value y i) (values i) /\ fits y i = true.

(* The list to sum over. The statement says that it holds each well-formed structure once. *)
Definition Y : list structure :=
  filter (fun y => forallb (fits y) slots)
    (fold_right (fun i rest => flat_map (fun v => map (cons v) rest) (values i)) [[]] slots).
<% endif %>

(** The distribution. Any other structure has probability 0. *)

<% if total.startswith("(") %>
Definition total := Z.to_pos << total >>.
<% endif %>
Definition table : list (structure * Q) := [
<< table >>
].
<% if space.name == "explicit" %>
Definition Y : list structure := map fst table.
Definition well_formed (y : structure) := In y Y.
<% endif %>
Definition mode : structure := << mode >>.  (* << mode_name >> *)

Definition p (y : structure) : R :=
  Q2R match find (fun row => if list_eq_dec Nat.eq_dec (fst row) y then true else false) table with
      | Some row => snd row
      | None => 0%Q
      end.

(** The loss, its risk, and MAP prediction. *)

Local Open Scope R_scope.
Definition sum {A} (f : A -> R) (l : list A) : R := fold_right Rplus 0 (map f l).

Definition scores := nat -> nat -> R.  (* one for each slot and value *)
Definition score (w : scores) (y : structure) := sum (fun i => w i (value y i)) slots.
Definition loss (w : scores) (y : structure) :=
<% if loss == "separable" %>
  - score w y + sum (fun i => ln (sum (fun v => exp (w i v)) (values i))) slots.
<% else %>
  - score w y + ln (sum (fun z => exp (score w z)) Y).
<% endif %>
Definition risk (w : scores) := sum (fun y => p y * loss w y) Y.
<% if attained %>
Definition minimiser (w : scores) := forall w', risk w <= risk w'.
<% endif %>
Definition predicts (w : scores) (y : structure) :=
  well_formed y /\ forall z, well_formed z -> score w z <= score w y.

(** The statement. *)

Definition setting :=
  (forall y, In y Y <-> well_formed y) /\ NoDup Y /\
  ((forall y, In y Y -> 0 <= p y) /\ sum p Y = 1) /\
  well_formed mode /\ forall y, well_formed y -> p y <= p mode.

<% set conclusion = "p y < p mode" if verdict == "inconsistent" else "p mode <= p y" %>
Definition << verdict >> :=
<% if attained %>
  (exists w, minimiser w) /\
  forall w, minimiser w -> forall y, predicts w y -> << conclusion >>.
<% else %>
  exists w0, forall w, risk w <= risk w0 -> forall y, predicts w y -> << conclusion >>.
<% endif %>

Definition statement := setting /\ << verdict >>.

End Claim.
