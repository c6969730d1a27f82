(* The words of a statement. They are the same in every file. *)

From Coq Require Import List Reals.
Import ListNotations.
Local Open Scope R_scope.

Definition sum_below (n : nat) (f : nat -> R) := fold_right Rplus 0 (map f (seq 0 n)).
Definition entry (row : list R) (i : nat) := nth i row 0.
Definition cell (table : list (list R)) (i j : nat) := entry (nth i table []) j.

Fixpoint maximum (ts : list R) :=
  match ts with [] => 0 | [t] => t | t :: others => Rmax t (maximum others) end.
Definition log_sum_exp (ts : list R) := ln (fold_right Rplus 0 (map exp ts)).
Definition softmax (ts : list R) (t : R) := exp (t - log_sum_exp ts).
Definition power (x e : R) := if Rlt_dec 0 x then Rpower x e else 0.  (* Rpower 0 e is 1 *)

(* Truths y, outputs z and the model's unknowns w are numbered from 0. *)
Record problem := {
  truths : nat;
  outputs : nat;
  domain : (nat -> R) -> Prop;
  loss : (nat -> R) -> nat -> R;   (* loss w y *)
  score : (nat -> R) -> nat -> R;  (* score w z *)
  cost : nat -> nat -> R           (* cost y z *)
}.

Section Notions.
  Variables (P : problem) (p : nat -> R).

  Definition distribution :=
    (forall y, (y < truths P)%nat -> 0 <= p y) /\ sum_below (truths P) p = 1.
  Definition risk w := sum_below (truths P) (fun y => p y * loss P w y).
  Definition infimum (least : R) :=
    (forall w, domain P w -> least <= risk w) /\
    forall gap, 0 < gap -> exists w, domain P w /\ risk w < least + gap.

  Definition expected_cost z := sum_below (truths P) (fun y => p y * cost P y z).
  Definition bayes z := (z < outputs P)%nat /\
    forall other, (other < outputs P)%nat -> expected_cost z <= expected_cost other.
  Definition predicts w z := (z < outputs P)%nat /\  (* outputs that tie are all predicted *)
    forall other, (other < outputs P)%nat -> score P w other <= score P w z.
End Notions.
