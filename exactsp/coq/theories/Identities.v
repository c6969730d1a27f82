(* That two expressions are equal on a box. Steps take exps, logs and maxima apart; what is left
   must vanish once it is multiplied out, and multiplied by its divisors. *)

From Coq Require Import Bool List Lra ZArith QArith Qreals Reals.
Require Import Meaning Numbers Expressions Intervals.
Import ListNotations.
Local Open Scope R_scope.

(** * Polynomials, whose monomials are sorted lists of expressions *)

Definition polynomial := list (Q * list expr).

Fixpoint monomial_order m n :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | a :: m, b :: n => order a b or_else monomial_order m n
  end.

Definition merged a b :=
  match a, b with
  | Apply (Power p) s, Apply (Power q) t =>
      match order s t with Eq => Some (Apply (Power (Qred (p + q))) s) | _ => None end
  | _, _ => None
  end.

Fixpoint with_factor a m :=
  match m with
  | [] => [a]
  | b :: others =>
      match merged a b, order a b with
      | Some c, _ => c :: others
      | _, Gt => b :: with_factor a others
      | _, _ => a :: m
      end
  end.

Fixpoint with_term c m (p : polynomial) : polynomial :=
  match p with
  | [] => [(c, m)]
  | (d, n) :: others =>
      match monomial_order m n with
      | Eq => if Qeq_bool (c + d) 0 then others else (Qred (c + d), n) :: others
      | Lt => (c, m) :: p
      | Gt => (d, n) :: with_term c m others
      end
  end.

Definition scalar c : polynomial := if Qeq_bool c 0 then [] else [(c, [])].

(* r + c * m * p *)
Definition add_multiple c m (p r : polynomial) :=
  fold_right (fun t => with_term (Qred (c * fst t)) (fold_right with_factor (snd t) m)) r p.
Definition times (p q : polynomial) := fold_right (fun t => add_multiple (fst t) (snd t) q) [] p.

(* The expression, or its reciprocal, multiplied out. *)
Fixpoint expand (inverted : bool) e : polynomial :=
  match e, inverted with
  | Num n, _ => scalar (if inverted then / inject_Z n else inject_Z n)
  | Add a b, false => add_multiple 1 [] (expand false b) (expand false a)
  | Mul a b, _ => times (expand inverted a) (expand inverted b)
  | Apply Neg a, _ => add_multiple (-1) [] (expand inverted a) []
  | Apply Inv a, _ => expand (negb inverted) a
  | Apply (Pow n) a, _ => Nat.iter n (times (expand inverted a)) (scalar 1)
  | _, _ => [(1%Q, [if inverted then Apply Inv e else e])]
  end.

Fixpoint without a m :=
  match m with
  | [] => None
  | b :: others =>
      match order a b with Eq => Some others | _ => option_map (cons b) (without a others) end
  end.

(* p * below, if the factor a is on_top / below *)
Definition cleared a (on_top below p : polynomial) :=
  fold_right (fun t => match without a (snd t) with
                       | Some m => add_multiple (fst t) m on_top
                       | None => add_multiple (fst t) (snd t) below
                       end) [] p.

Definition reducible a :=
  match a with Apply Inv _ => true | Apply (Power q) _ => Qle_bool 1 q | _ => false end.

Section Box.
  Variable B : box.

  Definition as_fraction a :=
    match a with
    | Apply Inv b => if nonzero_on B b then Some (Num 1, b) else None
    | Apply (Power q) b =>
        if Qeq_bool q 1 then if nonnegative_on B b then Some (b, Num 1) else None
        else Some (Mul (Apply (Power (q - 1)) b) b, Num 1)
    | _ => None
    end.

  Fixpoint null fuel (p : polynomial) :=
    match p, fuel, find reducible (flat_map snd p) with
    | [], _, _ => true
    | _, S fuel, Some a =>
        match as_fraction a with
        | Some (t, b) => null fuel (cleared a (expand false t) (expand false b) p)
        | None => false
        end
    | _, _, _ => false
    end.

  Definition same a b := null 1000 (expand false (Sub a b)).

  (** * Steps *)

  Definition factors := list (expr * Q).

  Definition to_the b (q : Q) :=
    let size := match Qden q with
                | xH => Pow (Z.to_nat (Z.abs (Qnum q))) | d => Power (Z.abs (Qnum q) # d)
                end in
    if (Qnum q <? 0)%Z then Apply Inv (Apply size b) else Apply size b.
  Definition log_of b := match b with Apply Exp a => a | _ => Apply Ln b end.
  Definition product_of (fs : factors) :=
    fold_right (fun f => Mul (to_the (fst f) (snd f))) (Num 1) fs.
  Definition logs_of (fs : factors) :=
    fold_right (fun f => Add (Mul (Ratio (snd f)) (log_of (fst f)))) (Num 0) fs.
  Definition all_positive (fs : factors) := forallb (fun f => positive_on B (fst f)) fs.

  Inductive step :=
  | Like (other : expr)      (* the same function, of equal arguments *)
  | Factors (fs : factors)   (* of an exp, or of the argument of a logarithm *)
  | Unfold.                  (* a gap, a power of what is positive, or a maximum with a winner *)

  Definition only_if (condition : bool) (e : expr) := if condition then Some e else None.

  Definition outcome e s :=
    match s, e with
    | Like (Apply h b as r), Apply f a =>
        match unary_order f h with Eq => only_if (same a b) r | _ => None end
    | Like (Max c d as r), Max a b => only_if (same a c && same b d || same a d && same b c) r
    | Like (Slope c d c' d' as r), Slope a b a' b' =>
        only_if (same a c && same b d && same a' c' && same b' d') r
    | Factors fs, Apply Exp a => only_if (all_positive fs && same a (logs_of fs)) (product_of fs)
    | Factors fs, Apply Ln a => only_if (all_positive fs && same a (product_of fs)) (logs_of fs)
    | Unfold, Apply Gap a => Some (Sub (Sub a (Num 1)) (Apply Ln a))
    | Unfold, Apply (Power q) a =>
        only_if (positive_on B a) (Apply Exp (Mul (Ratio q) (Apply Ln a)))
    | Unfold, Max a b =>
        if never_below B b a then Some b else only_if (never_below B a b || same a b) a
    | _, _ => None
    end.

  Fixpoint look_up (table : list (expr * expr)) e :=
    match table with
    | [] => e
    | (l, r) :: others => match order l e with Eq => r | _ => look_up others e end
    end.

  Fixpoint rewritten table e :=
    let inner := rewritten table in
    look_up table match e with
                  | Add a b => Add (inner a) (inner b)
                  | Mul a b => Mul (inner a) (inner b)
                  | Apply fn a => Apply fn (inner a)
                  | Max a b => Max (inner a) (inner b)
                  | Slope a b a' b' => Slope (inner a) (inner b) (inner a') (inner b')
                  | _ => e
                  end.

  (* The outcome of a step is rewritten by the steps that follow it in the list. *)
  Fixpoint table_of (steps : list (expr * step)) :=
    match steps with
    | [] => []
    | (e, s) :: others =>
        let table := table_of others in
        match outcome e s with Some r => (e, rewritten table r) :: table | None => table end
    end.

  Definition equal steps a b :=
    let table := table_of steps in same (rewritten table a) (rewritten table b).

  (** * Soundness *)

  Variable v : nat -> R.

  Definition monomial_value m := fold_right (fun a => Rmult (value v a)) 1 m.
  Definition polynomial_value (p : polynomial) :=
    fold_right (fun t => Rplus (Q2R (fst t) * monomial_value (snd t))) 0 p.

  Lemma monomial_cons a m : monomial_value (a :: m) = value v a * monomial_value m.
  Proof. easy. Qed.

  Lemma polynomial_cons c m p :
    polynomial_value ((c, m) :: p) = Q2R c * monomial_value m + polynomial_value p.
  Proof. easy. Qed.

  Lemma monomial_order_equal m : forall n,
    monomial_order m n = Eq -> monomial_value m = monomial_value n.
  Proof.
    induction m; intros [| b n]; try easy. intros [E H]%both_equal.
    now rewrite !monomial_cons, (order_equal _ _ _ E), (IHm _ H).
  Qed.

  Lemma merged_value a b c : merged a b = Some c -> value v c = value v a * value v b.
  Proof.
    destruct a as [| | | | [] s | |]; try discriminate.
    destruct b as [| | | | [] t | |]; try discriminate. unfold merged.
    destruct (order s t) eqn:E; try discriminate. pose proof (Q2R_reduced (q + q0)) as Hsum.
    revert Hsum. generalize (Qred (q + q0)). intros r Hsum [= <-]. cbn.
    now rewrite Hsum, Q2R_plus, power_plus, (order_equal _ _ _ E).
  Qed.

  Lemma with_factor_value a m : monomial_value (with_factor a m) = value v a * monomial_value m.
  Proof.
    induction m as [| b m IH]; trivial. cbn [with_factor].
    destruct merged eqn:E; [| destruct order]; rewrite !monomial_cons, ?IH; try lra.
    rewrite (merged_value _ _ _ E). lra.
  Qed.

  Lemma with_term_value c m p :
    polynomial_value (with_term c m p) = Q2R c * monomial_value m + polynomial_value p.
  Proof.
    induction p as [| [d n] p IH]; trivial. cbn [with_term].
    destruct monomial_order eqn:E; rewrite !polynomial_cons, ?IH; try lra.
    rewrite (monomial_order_equal _ _ E). destruct Qeq_bool eqn:Null.
    - apply Qeq_bool_eq, Qeq_eqR in Null. rewrite Q2R_plus in Null.
      replace (Q2R c) with (- Q2R d); lra.
    - rewrite polynomial_cons, Q2R_reduced, Q2R_plus. lra.
  Qed.

  Lemma scalar_value c : polynomial_value (scalar c) = Q2R c.
  Proof.
    unfold scalar. destruct Qeq_bool eqn:E; [apply Qeq_bool_eq, Qeq_eqR in E |]; cbn; lra.
  Qed.

  Lemma add_multiple_value c m p r : polynomial_value (add_multiple c m p r) =
    Q2R c * monomial_value m * polynomial_value p + polynomial_value r.
  Proof.
    unfold add_multiple. induction p as [| [d n] p IH]; cbn [fold_right fst snd]; [cbn; lra |].
    rewrite with_term_value, IH, polynomial_cons, Q2R_reduced, Q2R_mult.
    replace (monomial_value (fold_right _ _ _)) with (monomial_value m * monomial_value n); [lra |].
    clear. induction m; cbn [fold_right]; [cbn; lra |].
    rewrite with_factor_value, monomial_cons, <- IHm. lra.
  Qed.

  Lemma times_value p q : polynomial_value (times p q) = polynomial_value p * polynomial_value q.
  Proof.
    unfold times. induction p as [| [c m] p IH]; cbn [fold_right fst snd]; [cbn; lra |].
    rewrite add_multiple_value, IH, polynomial_cons. lra.
  Qed.

  Lemma expand_value e : forall inverted,
    polynomial_value (expand inverted e) = if inverted then / value v e else value v e.
  Proof.
    induction e as [n | | | | [| | n | | | |] a IH | |]; intros inverted;
      try (destruct inverted; cbn; lra); cbn [expand value applied].
    - rewrite scalar_value, <- Q2R_integer. destruct inverted; trivial.
      destruct (Qeq_dec (inject_Z n) 0) as [E | E]; [| now apply Q2R_inv].
      rewrite E. change (/ 0)%Q with 0%Q. now rewrite RMicromega.Q2R_0, Rinv_0.
    - destruct inverted; [cbn; lra |]. rewrite add_multiple_value, IHe1, IHe2. cbn. lra.
    - rewrite times_value, IHe1, IHe2, Rinv_mult. now destruct inverted.
    - rewrite add_multiple_value, IH, Rinv_opp. destruct inverted; cbn; lra.
    - rewrite IH, Rinv_inv. now destruct inverted.
    - rewrite <- pow_inv. unfold Nat.iter. induction n; cbn [nat_rect].
      + rewrite scalar_value. destruct inverted; lra.
      + rewrite times_value, IHn, IH. now destruct inverted.
  Qed.

  Lemma without_value a m : forall n,
    without a m = Some n -> monomial_value m = value v a * monomial_value n.
  Proof.
    induction m as [| b m IH]; [easy |]. cbn [without]. intros n.
    destruct order eqn:E; [intros [= <-]; now rewrite (order_equal _ _ _ E) | |];
      destruct without; intros [= <-]; rewrite !monomial_cons, (IH _ eq_refl); lra.
  Qed.

  Lemma cleared_value a t b p : polynomial_value t = value v a * polynomial_value b ->
    polynomial_value (cleared a t b p) = polynomial_value p * polynomial_value b.
  Proof.
    intros H. unfold cleared. induction p as [| [c m] p IH]; cbn [fold_right fst snd]; [cbn; lra |].
    destruct without eqn:E; rewrite add_multiple_value, IH, polynomial_cons; [| lra].
    rewrite H, (without_value _ _ _ E). lra.
  Qed.

  Definition valid := Forall (fun pair => value v (fst pair) = value v (snd pair)).

  Lemma rewritten_value table e : valid table -> value v (rewritten table e) = value v e.
  Proof.
    intros H. assert (Hlook : forall e, value v (look_up table e) = value v e).
    { intros a. induction H as [| [l r] ? H _ IH]; trivial. cbn in *.
      destruct order eqn:E; trivial. rewrite <- H. now apply order_equal. }
    induction e; cbn [rewritten]; rewrite Hlook; cbn [value]; congruence.
  Qed.

  Hypothesis inside : within B v.

  Lemma as_fraction_value a t b :
    as_fraction a = Some (t, b) -> value v t = value v a * value v b /\ value v b <> 0.
  Proof.
    destruct a as [| | | | [] a | |]; try discriminate; cbn [as_fraction].
    - destruct nonzero_on eqn:E; intros [= <- <-]. apply (nonzero_on_spec _ _ _ inside) in E.
      cbn. split; [field |]; easy.
    - destruct Qeq_bool eqn:One; [destruct nonnegative_on eqn:E |]; intros [= <- <-]; cbn.
      + apply (nonnegative_on_spec _ _ _ inside) in E. apply Qeq_bool_eq, Qeq_eqR in One.
        rewrite One, RMicromega.Q2R_1. unfold power. destruct Rlt_dec; [rewrite Rpower_1 |]; lra.
      + rewrite (power_lowered _ (Q2R q)), Q2R_minus, RMicromega.Q2R_1. lra.
  Qed.

  Lemma null_value fuel : forall p, null fuel p = true -> polynomial_value p = 0.
  Proof.
    induction fuel; intros [| t p]; try easy. cbn [null]. destruct find as [a |]; [| easy].
    destruct as_fraction as [[top b] |] eqn:E; [| easy]. apply as_fraction_value in E as [E Hb].
    intros H%IHfuel. rewrite cleared_value in H; rewrite !expand_value in *; trivial.
    now apply Rmult_integral in H as [].
  Qed.

  Local Opaque null.  (* or Qed unfolds its fuel *)

  Lemma same_value a b : same a b = true -> value v a = value v b.
  Proof. intros H%null_value. rewrite expand_value in H. cbn in H. lra. Qed.

  Lemma to_the_value b q : 0 < value v b -> value v (to_the b q) = exp (Q2R q * ln (value v b)).
  Proof.
    intros Hb. destruct q as [n d]. unfold to_the. cbn [Qnum Qden].
    set (size := match d with xH => _ | _ => _ end).
    assert (H : applied size (value v b) = exp (Q2R (Z.abs n # d) * ln (value v b))).
    { destruct d; try now apply power_positive. cbn [size applied].
      rewrite <- Rpower_pow, INR_IZR_INZ, Z2Nat.id, <- Q2R_integer; auto using Z.abs_nonneg. }
    destruct n; cbn [Z.ltb Z.compare value]; trivial. rewrite H. cbn [applied]. rewrite <- exp_Ropp.
    now rewrite Ropp_mult_distr_l, <- Q2R_opp.
  Qed.

  Lemma factors_value fs :
    all_positive fs = true -> value v (product_of fs) = exp (value v (logs_of fs)).
  Proof.
    induction fs as [| [b q] fs IH]; [cbn; now rewrite exp_0 |].
    intros [Hb%(positive_on_spec _ _ _ inside) H]%andb_prop.
    change (value v (to_the b q) * value v (product_of fs) =
            exp (Q2R q * value v (log_of b) + value v (logs_of fs))).
    rewrite exp_plus, to_the_value, IH by easy. do 3 f_equal.
    destruct b as [| | | | [] | |]; trivial. apply ln_exp.
  Qed.

  Lemma only_if_some condition e r : only_if condition e = Some r -> condition = true /\ e = r.
  Proof. destruct condition; now intros [= ->]. Qed.

  Lemma outcome_value e s r : outcome e s = Some r -> value v e = value v r.
  Proof.
    destruct s as [other | fs |].
    - destruct other; try discriminate; destruct e; try discriminate; cbn [outcome].
      + destruct unary_order eqn:E; try discriminate. intros [H%same_value <-]%only_if_some.
        cbn. rewrite H. now apply unary_order_equal.
      + intros [[H | H]%orb_prop <-]%only_if_some; cbn;
          apply andb_prop in H as [->%same_value ->%same_value]; auto using Rmax_comm.
      + intros [H <-]%only_if_some. cbn. do 3 apply andb_prop in H as [H ->%same_value].
        now apply same_value in H as ->.
    - destruct e as [| | | | [] a | |]; try discriminate;
        intros [[E%factors_value H%same_value]%andb_prop <-]%only_if_some; cbn [value applied];
        now rewrite H, E, ?ln_exp.
    - destruct e as [| | | | [] a | a b |]; try discriminate; cbn [outcome].
      + intros [H%(positive_on_spec _ _ _ inside) <-]%only_if_some. now apply power_positive.
      + now intros [= <-].
      + destruct (never_below B b a) eqn:E;
          [intros [= <-]; apply Rmax_right |
           intros [[H | H]%orb_prop <-]%only_if_some; apply Rmax_left];
          eauto using never_below_spec, Req_le_sym, same_value.
  Qed.

  Theorem equal_value steps a b : equal steps a b = true -> value v a = value v b.
  Proof.
    intros H%same_value. enough (valid (table_of steps)) by now rewrite !rewritten_value in H.
    clear H. induction steps as [| [e s] steps IH]; cbn [table_of]; [constructor |].
    destruct outcome eqn:E; trivial. constructor; trivial. cbn. rewrite rewritten_value by easy.
    now apply outcome_value in E.
  Qed.
End Box.
