(* A contest: k numbers x, of which the greatest is predicted, and a risk that sums over them. *)

From Coq Require Import Arith Reals.
Require Import Meaning.
Local Open Scope R_scope.

Section Contest.
  Variable k : nat.
  Implicit Types A B x : nat -> R.

  Definition each_inside (inside : R -> Prop) x := forall j, (j < k)%nat -> inside (x j).
  Definition simplex x := (forall j, (j < k)%nat -> 0 < x j) /\ sum_below k x = 1.
  Definition sum_zero x := sum_below k x = 0.

  (* The weights of f and g, averaged over the truths. B follows the expected cost. *)
  Definition weights (mass : R) A B :=
    forall j, (j < k)%nat -> 0 <= A j /\ 0 <= B j /\ A j + B j = mass.

  Definition total A B (f g : R -> R) x := sum_below k (fun j => A j * f (x j) + B j * g (x j)).
  Definition pair_total A (f : R -> R) x :=
    sum_below k (fun j => A j * sum_below k (fun i => if i =? j then 0 else f (x j - x i))).

  (* Wherever z is first, the risk can be lowered by the gap. *)
  Definition gains (range : (nat -> R) -> Prop) (risk : (nat -> R) -> R) (z : nat) (gap : R) :=
    forall x, range x -> (forall j, (j < k)%nat -> x j <= x z) ->
    exists better, range better /\ risk better + gap <= risk x.
End Contest.
