(* What exchange asks of the two functions f and g. *)

From Coq Require Import Reals.
Local Open Scope R_scope.

Definition unit_interval (x : R) := 0 < x < 1.
Definition any_real (x : R) := True.

(* `inside` is the range of x. `ties` holds any value at which the two greatest x can meet. *)
Record shape (inside ties : R -> Prop) (f g : R -> R) : Prop := {
  bounded_below : exists m, forall x, inside x -> m <= f x /\ m <= g x;
  never_rises : forall a b, inside a -> inside b -> a <= b -> f b - g b <= f a - g a;
  falls_at_ties : forall x, ties x ->
    exists f' g', derivable_pt_lim f x f' /\ derivable_pt_lim g x g' /\ f' < g'
}.

(* The function tends to +infinity at one end of the range. *)
Definition grows_at_top (inside : R -> Prop) (g : R -> R) :=
  forall m, exists a, inside a /\ forall x, inside x -> a <= x -> m <= g x.
Definition grows_at_bottom (inside : R -> Prop) (f : R -> R) :=
  forall m, exists a, inside a /\ forall x, inside x -> x <= a -> m <= f x.

(** * For pairs *)

Record pair_shape (f : R -> R) : Prop := {
  pair_floor : exists m, forall x, m <= f x;
  pair_slopes : forall x, exists f', derivable_pt_lim f x f' /\ f' <= 0 /\ (x = 0 -> f' < 0)
}.

(** * For regret bounds *)

Definition logarithmic (weight : R) (f : R -> R) :=
  exists offset, forall x, unit_interval x -> f x = offset - weight * ln x.

(* f' is the derivative of f. It never falls, and rises no faster than `curvature`. *)
Definition curved (curvature : R) (f f' : R -> R) :=
  (forall u, derivable_pt_lim f u (f' u)) /\
  forall u v, u <= v -> 0 <= f' v - f' u <= curvature * (v - u).

Definition sigmoid (u : R) := 1 / (1 + exp (- u)).
