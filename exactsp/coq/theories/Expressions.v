(* Formulas as data. The value of an expression unfolds to the formula as it is printed. *)

From Coq Require Import Lra ZArith QArith Qreals Reals.
Require Import Meaning.
Local Open Scope R_scope.

Inductive unary := Neg | Inv | Pow (n : nat) | Power (q : Q) | Exp | Ln | Gap.

Inductive expr :=
| Num (n : Z)
| Var (i : nat)
| Add (a b : expr)
| Mul (a b : expr)
| Apply (fn : unary) (a : expr)
| Max (a b : expr)
| Slope (a b a' b' : expr).  (* of Max a b from the left, if a' and b' are those of a and b *)

Definition Sub a b := Add a (Apply Neg b).
Definition Ratio (q : Q) := Mul (Num (Qnum q)) (Apply Inv (Num (Zpos (Qden q)))).

Definition applied fn (t : R) :=
  match fn with
  | Neg => - t | Inv => / t | Pow n => t ^ n | Power q => power t (Q2R q)
  | Exp => exp t | Ln => ln t | Gap => t - 1 - ln t
  end.

Definition slope_of_max (a b a' b' : R) :=
  if Rlt_dec b a then a' else if Rlt_dec a b then b' else Rmin a' b'.

Fixpoint value (v : nat -> R) e :=
  match e with
  | Num n => IZR n
  | Var i => v i
  | Add a b => value v a + value v b
  | Mul a b => value v a * value v b
  | Apply fn a => applied fn (value v a)
  | Max a b => Rmax (value v a) (value v b)
  | Slope a b a' b' => slope_of_max (value v a) (value v b) (value v a') (value v b')
  end.

Definition update {A} (v : nat -> A) i x j := if (j =? i)%nat then x else v j.

Lemma slope_cases a b a' b' :
  Rmax a b = a /\ slope_of_max a b a' b' = a' \/ Rmax a b = b /\ slope_of_max a b a' b' = b'.
Proof. unfold slope_of_max, Rmax, Rmin. repeat destruct Rlt_dec; repeat destruct Rle_dec; lra. Qed.

Lemma power_positive t e : 0 < t -> power t e = exp (e * ln t).
Proof. unfold power. now destruct Rlt_dec. Qed.

Lemma power_null t e : t <= 0 -> power t e = 0.
Proof. unfold power. destruct Rlt_dec; lra. Qed.

Lemma power_plus t a b : power t (a + b) = power t a * power t b.
Proof. unfold power. destruct Rlt_dec; [apply Rpower_plus | lra]. Qed.

Lemma power_lowered t e : power t e = power t (e - 1) * t.
Proof.
  rewrite <- (Rplus_minus 1 e) at 1. rewrite power_plus, Rmult_comm. unfold power.
  destruct Rlt_dec; [now rewrite Rpower_1 | lra].
Qed.

(** * An order: by name, by arguments, and by number. Powers of one base are neighbours. *)

Notation "c 'or_else' d" := (match c with Eq => d | Lt => Lt | Gt => Gt end)
  (at level 60, right associativity).

Definition rank fn : nat :=
  match fn with
  | Exp => 1 | Gap => 2 | Inv => 3 | Ln => 4 | Neg => 7 | Pow _ => 9 | Power _ => 10
  end.
Definition kind e : nat :=
  match e with
  | Add _ _ => 0 | Max _ _ => 5 | Mul _ _ => 6 | Num _ => 8 | Slope _ _ _ _ => 11 | Var _ => 12
  | Apply fn _ => rank fn
  end.

Definition exponent fn : Q := match fn with Pow n => Z.of_nat n # 1 | Power q => q | _ => 0 end.
Definition unary_order f h := (rank f ?= rank h)%nat or_else (exponent f ?= exponent h)%Q.

Fixpoint order e e' :=
  match e, e' with
  | Num m, Num n => (m ?= n)%Z
  | Var i, Var j => (i ?= j)%nat
  | Add a b, Add c d | Mul a b, Mul c d | Max a b, Max c d => order a c or_else order b d
  | Apply f a, Apply h b => (rank f ?= rank h)%nat or_else order a b or_else unary_order f h
  | Slope a b a' b', Slope c d c' d' =>
      order a c or_else order b d or_else order a' c' or_else order b' d'
  | _, _ => (kind e ?= kind e')%nat
  end.

Lemma both_equal c d : c or_else d = Eq -> c = Eq /\ d = Eq.
Proof. now destruct c. Qed.

Lemma unary_order_equal f h t : unary_order f h = Eq -> applied f t = applied h t.
Proof.
  intros [Hrank H%Qeq_alt]%both_equal. destruct f, h; try discriminate Hrank; cbn in *; trivial.
  - f_equal. now apply Nat2Z.inj, inject_Z_injective.
  - now rewrite (Qeq_eqR _ _ H).
Qed.

Lemma order_equal v e : forall e', order e e' = Eq -> value v e = value v e'.
Proof.
  induction e; intros [] H; try discriminate H; try (destruct fn; discriminate H); cbn in *;
    try (repeat apply both_equal in H as [? H]; f_equal; now auto).
  - now apply Z.compare_eq in H as ->.
  - now apply Nat.compare_eq in H as ->.
  - apply both_equal in H as [_ [->%IHe H]%both_equal]. now apply unary_order_equal.
Qed.
