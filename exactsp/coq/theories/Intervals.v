(* Intervals whose ends may be open or infinite. On a box, an expression stays in its enclosure. *)

From Coq Require Import Bool Lra Psatz QArith Qabs Qreals Reals.
Require Import Meaning Numbers Expressions.
Local Open Scope R_scope.

Lemma Q2R_reduced q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

(** * Lower bounds. An upper bound on x is a lower bound on - x. *)

Inductive bound := Unbounded | From (q : Q) (open : bool).

Definition above b (x : R) :=
  match b with Unbounded => True | From q true => Q2R q < x | From q false => Q2R q <= x end.

Definition implies a b :=
  match a, b with
  | _, Unbounded => true
  | Unbounded, _ => false
  | From p open, From q open' => if implb open' open then Qle_bool q p else less q p
  end.
Definition weaker a b := if implies a b then b else a.
Definition stronger a b := if implies a b then a else b.
Definition nonnegative b := implies b (From 0 false).
Definition is_positive b := implies b (From 0 true).

Lemma at_most_spec p q : BoolSpec (Q2R p <= Q2R q) (Q2R q < Q2R p) (Qle_bool p q).
Proof.
  destruct (Qle_bool p q) eqn:H; constructor; [now apply at_most_R |].
  apply less_R. unfold less. now rewrite H.
Qed.

Ltac compared := unfold less; repeat
  match goal with |- context [Qle_bool ?p ?q] => destruct (at_most_spec p q) end;
  rewrite ?RMicromega.Q2R_0 in *; cbn [negb andb orb above].

Lemma implies_spec a b x : if implies a b then above a x -> above b x else above b x -> above a x.
Proof. destruct a as [| p []], b as [| q []]; cbn; trivial; compared; lra. Qed.

Lemma weaker_above a b x : above a x \/ above b x -> above (weaker a b) x.
Proof. unfold weaker. pose proof (implies_spec a b x). destruct implies; tauto. Qed.

Lemma stronger_above a b x : above a x -> above b x -> above (stronger a b) x.
Proof. unfold stronger. now destruct implies. Qed.

Lemma implied a b x : above a x -> implies a b = true -> above b x.
Proof. intros H E. pose proof (implies_spec a b x) as Hb. rewrite E in Hb. auto. Qed.

Lemma nonnegative_above b x : above b x -> nonnegative b = true -> 0 <= x.
Proof. intros H E%(implied _ _ _ H). cbn in E. lra. Qed.

Lemma positive_above b x : above b x -> is_positive b = true -> 0 < x.
Proof. intros H E%(implied _ _ _ H). cbn in E. lra. Qed.

Lemma above_monotone b x y : above b x -> x <= y -> above b y.
Proof. destruct b as [| q []]; cbn; lra. Qed.

Definition bound_sum a b :=
  match a, b with From p o, From q o' => From (Qred (p + q)) (o || o') | _, _ => Unbounded end.

Lemma sum_above a b x y : above a x -> above b y -> above (bound_sum a b) (x + y).
Proof.
  destruct a as [| p []], b as [| q []]; cbn - [Qred];
    rewrite ?Q2R_reduced, ?Q2R_plus; trivial; lra.
Qed.

(* For factors of one sign, and for factors of opposite signs. *)
Definition bound_product a b :=
  match a, b with
  | From p o, From q o' => From (Qred (p * q)) (o && is_positive b || o' && is_positive a)
  | _, _ => Unbounded
  end.
Definition bound_across a b :=
  if nonnegative a || nonnegative b then From 0 false else
  match a, b with From p o, From q o' => From (- Qred (p * q)) (o || o') | _, _ => Unbounded end.

Lemma product_above a b x y : above a x -> above b y ->
  nonnegative a && nonnegative b = true -> above (bound_product a b) (x * y).
Proof.
  destruct a as [| p []], b as [| q []]; cbn - [Qred]; trivial; compared; try discriminate;
    rewrite Q2R_reduced, Q2R_mult; intros; nra.
Qed.

Lemma across_above a b x y :
  above a (- x) -> above b y -> 0 < x -> y < 0 -> above (bound_across a b) (x * y).
Proof.
  intros Ha Hb Hx Hy. unfold bound_across.
  destruct (nonnegative a) eqn:E; [apply (nonnegative_above _ _ Ha) in E; lra | clear E].
  destruct (nonnegative b) eqn:E; [apply (nonnegative_above _ _ Hb) in E; lra | clear E].
  destruct a as [| p []], b as [| q []]; cbn - [Qred] in *; trivial;
    rewrite Q2R_opp, Q2R_reduced, Q2R_mult; nra.
Qed.

(* The image under a rising function, which `estimate` does not exceed where it is `usable`. *)
Definition image (usable : Q -> bool) (estimate : Q -> Q) b :=
  match b with From q o => if usable q then From (estimate q) o else Unbounded | _ => b end.
Definition always (_ : Q) := true.

Lemma image_above (F : R -> R) usable estimate b x : above b x ->
  (forall q, usable q = true -> Q2R q <= x ->
     Q2R (estimate q) <= F (Q2R q) /\ (Q2R q < x -> F (Q2R q) < F x)) ->
  above (image usable estimate b) (F x).
Proof.
  intros Hb H. destruct b as [| q o]; cbn; trivial. specialize (H q). destruct usable; [| easy].
  destruct o; cbn in *; [| destruct Hb as [Hb | <-]]; destruct H; trivial; lra.
Qed.

(** * Intervals *)

Definition interval := (bound * bound)%type.
Definition holds (I : interval) x := above (fst I) x /\ above (snd I) (- x).

Definition whole_line : interval := (Unbounded, Unbounded).
Definition exactly q : interval := (From q false, From (- q) false).
Definition negated (I : interval) : interval := (snd I, fst I).
Definition hull (I J : interval) : interval := (weaker (fst I) (fst J), weaker (snd I) (snd J)).
Definition at_least b (I : interval) : interval := (stronger b (fst I), snd I).
Definition added (I J : interval) : interval :=
  (bound_sum (fst I) (fst J), bound_sum (snd I) (snd J)).

Lemma exactly_holds q : holds (exactly q) (Q2R q).
Proof. split; cbn; rewrite ?Q2R_opp; lra. Qed.

Lemma negated_holds I x : holds I x -> holds (negated I) (- x).
Proof. unfold holds. rewrite Ropp_involutive. cbn. tauto. Qed.

Lemma hull_holds I J x : holds I x \/ holds J x -> holds (hull I J) x.
Proof. unfold holds. split; apply weaker_above; tauto. Qed.

Lemma at_least_holds b I x : above b x -> holds I x -> holds (at_least b I) x.
Proof. intros Hb []. split; [now apply stronger_above | easy]. Qed.

Lemma added_holds I J x y : holds I x -> holds J y -> holds (added I J) (x + y).
Proof. intros [] []. split; rewrite ?Ropp_plus_distr; now apply sum_above. Qed.

Lemma holds_between I a b x : holds I a -> holds I b -> a <= x <= b -> holds I x.
Proof. intros [Ha _] [_ Hb] H. split; eapply above_monotone; eauto; lra. Qed.

Definition least_product (I J : interval) :=
  if nonnegative (fst I) && nonnegative (fst J) then bound_product (fst I) (fst J) else
  if nonnegative (snd I) && nonnegative (snd J) then bound_product (snd I) (snd J) else
  weaker (From 0 false) (weaker (bound_across (snd I) (fst J)) (bound_across (snd J) (fst I))).
Definition multiplied I J : interval := (least_product I J, least_product (negated I) J).

Lemma least_product_above I J x y : holds I x -> holds J y -> above (least_product I J) (x * y).
Proof.
  intros [] []. unfold least_product. destruct (_ && _) eqn:E; [now apply product_above | clear E].
  destruct (_ && _) eqn:E; [rewrite <- Rmult_opp_opp; now apply product_above | clear E].
  apply weaker_above. destruct (Rle_or_lt 0 (x * y)); [left; cbn; lra | right].
  apply weaker_above. destruct (Rtotal_order 0 x) as [| [<- |]]; [left | lra | right];
    [| rewrite Rmult_comm]; apply across_above; trivial; nra.
Qed.

Lemma multiplied_holds I J x y : holds I x -> holds J y -> holds (multiplied I J) (x * y).
Proof.
  split; rewrite ?Ropp_mult_distr_l; apply least_product_above; auto using negated_holds.
Qed.

Definition greater (I J : interval) : interval :=
  (stronger (fst I) (fst J), weaker (snd I) (snd J)).

Lemma greater_holds I J x y : holds I x -> holds J y -> holds (greater I J) (Rmax x y).
Proof.
  intros [] []. split.
  - apply stronger_above; eapply above_monotone; eauto using Rmax_l, Rmax_r.
  - apply weaker_above, Rmax_case; auto.
Qed.

(* Of a positive interval. *)
Definition reciprocal (I : interval) : interval :=
  let flipped q := (- / q)%Q in
  at_least (From 0 true) (image always flipped (snd I), image (less 0) flipped (fst I)).

Lemma reciprocal_holds I x : holds I x -> 0 < x -> holds (reciprocal I) (/ x).
Proof.
  intros [] Hx. pose proof (Rinv_0_lt_compat _ Hx). apply at_least_holds; [cbn; lra |].
  assert (Hflip : forall q t, 0 < Q2R q * t ->
    Q2R (- / q) <= - / Q2R q /\ (Q2R q < t -> - / Q2R q < - / t)).
  { intros q t Hq. rewrite Q2R_opp, Q2R_inv by (intros E%Qeq_eqR; nra).
    split; [lra | intros; now apply Ropp_lt_contravar, Rinv_lt_contravar]. }
  split; [replace (/ x) with (- / - x) by (field; lra) |];
    apply (image_above (fun t => - / t)); trivial; intros q Hq Hle; apply Hflip.
  - nra.
  - apply less_R in Hq. nra.
Qed.

(* t * |t| ^ n is odd and rises. It is t ^ (n + 1), at t or at |t|. *)
Definition raised n (I : interval) : interval :=
  let signed := image always (fun q => Nat.iter n (Qmult (Qabs q)) q) in
  let J := if Nat.even n then I else at_least (From 0 false) (greater I (negated I)) in
  (signed (fst J), signed (snd J)).

Lemma signed_above n b x : above b x ->
  above (image always (fun q => Nat.iter n (Qmult (Qabs q)) q) b) (x * Rabs x ^ n).
Proof.
  intros H. apply (image_above (fun t => t * Rabs t ^ n)); trivial. intros q _ _. clear. split.
  - assert (E : Q2R (Qabs q) = Rabs (Q2R q)).
    { apply Qabs_case; intros H%Qle_Rle; rewrite ?Q2R_opp; split_Rabs; lra. }
    apply Req_le. induction n; cbn; [lra |]. unfold Nat.iter in IHn. rewrite Q2R_mult, IHn, E. lra.
  - assert (Hrise : forall s t, 0 <= s < t -> 0 <= s * s ^ n < t * t ^ n).
    { intros s t H. pose proof (pow_le s n). pose proof (pow_lt t n). pose proof (pow_incr s t n).
      assert (0 <= s ^ n <= t ^ n /\ 0 < t ^ n) by lra. nra. }
    generalize (Q2R q). intros y H.
    pose proof (Hrise y x). pose proof (Hrise (- x) (- y)). pose proof (Hrise 0 (- y)).
    pose proof (Hrise x (x + 1)). split_Rabs; lra.
Qed.

Lemma raised_holds n I x : holds I x -> holds (raised n I) (x ^ S n).
Proof.
  intros H. unfold raised. set (J := if Nat.even n then _ else _).
  assert (exists t, holds J t /\ x ^ S n = t * Rabs t ^ n) as (t & [] & ->).
  { unfold J. destruct (Nat.even n) eqn:E.
    - exists x. apply Nat.even_spec in E as [m ->]. now rewrite pow_mult, pow2_abs, <- pow_mult.
    - exists (Rabs x). split.
      + apply at_least_holds; [cbn; pose proof (Rabs_pos x); lra |].
        replace (Rabs x) with (Rmax x (- x)) by (unfold Rmax; destruct Rle_dec; split_Rabs; lra).
        auto using greater_holds, negated_holds.
      + rewrite Rabs_Rabsolu, tech_pow_Rmult. apply negb_true_iff in E.
        rewrite Nat.negb_even, <- Nat.even_succ in E. apply Nat.even_spec in E as [m ->].
        now rewrite !pow_mult, pow2_abs. }
  split; rewrite ?Ropp_mult_distr_l; [| rewrite <- Rabs_Ropp]; now apply signed_above.
Qed.

(** * exp and ln *)

Definition bits := 56%positive.
Definition capped (q : Q) : Q := if Qle_bool q 170 then q else 170.
Definition exp_low (q : Q) : Q :=
  if Qle_bool 0 q then exp_below bits (capped q) else / exp_above bits (- q).
Definition exp_high (q : Q) : Q :=
  if Qle_bool 0 q then exp_above bits q else
  let e := exp_below bits (capped (- q)) in if less 0 e then / e else 1.

Lemma capped_below q : Q2R (exp_below bits (capped q)) <= exp (Q2R q).
Proof.
  eapply Rle_trans; [apply exp_below_le | apply exp_monotone]. unfold capped. compared; lra.
Qed.

Lemma exp_between q : Q2R (exp_low q) <= exp (Q2R q) <= Q2R (exp_high q).
Proof.
  unfold exp_low, exp_high. destruct (at_most_spec 0 q) as [_ | Hq].
  { auto using capped_below, exp_above_ge. }
  pose proof (exp_above_ge bits (- q)) as Hhigh. pose proof (capped_below (- q)) as Hlow.
  rewrite Q2R_opp in *. pose proof (exp_pos (- Q2R q)).
  assert (E : exp (Q2R q) = / exp (- Q2R q)) by now rewrite exp_Ropp, Rinv_inv.
  cbv zeta. split; [| compared].
  - rewrite E, Q2R_inverse by lra. now apply Rinv_le_contravar.
  - rewrite RMicromega.Q2R_1, <- exp_0. apply exp_monotone. lra.
  - rewrite E, Q2R_inverse by easy. now apply Rinv_le_contravar.
Qed.

Definition exponential (I : interval) : interval :=
  let near := Qle_bool (-170) in
  at_least (From 0 true)
    (image near exp_low (fst I), image near (fun q => - exp_high (- q))%Q (snd I)).

Lemma exponential_holds I x : holds I x -> holds (exponential I) (exp x).
Proof.
  intros []. pose proof (exp_pos x). apply at_least_holds; [cbn; lra | split].
  - apply (image_above exp); trivial. split; [apply exp_between | apply exp_increasing].
  - rewrite <- (Ropp_involutive x). apply (image_above (fun t => - exp (- t))); trivial.
    intros q _ _. pose proof (exp_between (- q)). pose proof (exp_increasing (- - x) (- Q2R q)).
    rewrite !Q2R_opp in *. lra.
Qed.

(* Of the positive part of an interval. *)
Definition logarithm (I : interval) : interval :=
  (image (less 0) (ln_below bits) (fst I), image always (fun q => - ln_above bits (- q))%Q (snd I)).

Lemma logarithm_holds I x : holds I x -> 0 < x -> holds (logarithm I) (ln x).
Proof.
  intros [] Hx. split.
  - apply (image_above ln); trivial. intros q Hq%less_R _.
    split; [apply ln_below_le | apply ln_increasing]; lra.
  - rewrite <- (Ropp_involutive x). apply (image_above (fun t => - ln (- t))); trivial.
    intros q _ Hq. pose proof (ln_above_ge bits (- q)).
    pose proof (ln_increasing (- - x) (- Q2R q)). rewrite !Q2R_opp in *. lra.
Qed.

Lemma gap_above (I : interval) x : holds I x -> 0 < x ->
  above (From 0 (implies (fst I) (From 1 true) || implies (snd I) (From (-1) true))) (x - 1 - ln x).
Proof.
  intros [Hlow Hhigh] Hx. pose proof (exp_ineq1_le (ln x)) as Hweak.
  pose proof (exp_ineq1 (ln x)) as Hstrict. pose proof (exp_ln _ Hx) as Hexp.
  destruct (_ || _) eqn:E; cbn; [| lra]. enough (ln x <> 0) by lra. intros Hln.
  rewrite Hln, exp_0 in Hexp. apply orb_true_iff in E as [E | E].
  - apply (implied _ _ _ Hlow) in E. cbn in E. lra.
  - apply (implied _ _ _ Hhigh) in E. cbn in E. lra.
Qed.

(** * Expressions. Outside a function's domain, nothing is claimed. *)

Definition mapped fn (I : interval) : interval :=
  let positive := is_positive (fst I) in
  match fn with
  | Neg => negated I
  | Inv =>
      if positive then reciprocal I else
      if is_positive (snd I) then negated (reciprocal (negated I)) else whole_line
  | Pow 0 => exactly 1
  | Pow (S n) => raised n I
  | Power q =>
      if nonnegative (snd I) then exactly 0 else
      let J := exponential (multiplied (exactly q) (logarithm I)) in
      if positive then J else hull J (exactly 0)
  | Exp => exponential I
  | Ln => if positive then logarithm I else whole_line
  | Gap =>
      let open := implies (fst I) (From 1 true) || implies (snd I) (From (-1) true) in
      if positive then (From 0 open, Unbounded) else whole_line
  end.

Lemma mapped_holds fn I x : holds I x -> holds (mapped fn I) (applied fn x).
Proof.
  intros H. pose proof (positive_above _ _ (proj1 H)) as Hpos.
  assert (Hzero : holds (exactly 0) 0) by (rewrite <- RMicromega.Q2R_0; apply exactly_holds).
  destruct fn as [| | [| n] | q | | |]; cbn [mapped applied].
  - now apply negated_holds.
  - destruct is_positive; [auto using reciprocal_holds |]. destruct is_positive eqn:E; [| easy].
    apply (positive_above _ _ (proj2 H)) in E. replace (/ x) with (- / - x) by (field; lra).
    auto using negated_holds, reciprocal_holds.
  - cbn [pow]. rewrite <- RMicromega.Q2R_1. apply exactly_holds.
  - now apply raised_holds.
  - destruct nonnegative eqn:E.
    { apply (nonnegative_above _ _ (proj2 H)) in E. now rewrite power_null by lra. }
    assert (0 < x -> holds (exponential (multiplied (exactly q) (logarithm I))) (power x (Q2R q))).
    { intros. rewrite power_positive by easy.
      auto using exponential_holds, multiplied_holds, exactly_holds, logarithm_holds. }
    destruct is_positive; auto. apply hull_holds.
    destruct (Rlt_or_le 0 x); [| rewrite power_null by easy]; auto.
  - now apply exponential_holds.
  - destruct is_positive; [auto using logarithm_holds | easy].
  - destruct is_positive; [split; [apply gap_above; auto |] |]; easy.
Qed.

Definition box := nat -> interval.
Definition within (B : box) v := forall i, holds (B i) (v i).

Lemma within_update B v i I x : within B v -> holds I x -> within (update B i I) (update v i x).
Proof. intros H Hx j. unfold update. now destruct Nat.eqb. Qed.

Fixpoint enclose (B : box) e :=
  match e with
  | Num n => exactly (inject_Z n)
  | Var i => B i
  | Add a b => added (enclose B a) (enclose B b)
  | Mul a b => multiplied (enclose B a) (enclose B b)
  | Apply fn a => mapped fn (enclose B a)
  | Max a b => greater (enclose B a) (enclose B b)
  | Slope _ _ a' b' => hull (enclose B a') (enclose B b')
  end.

Theorem enclose_holds B v e : within B v -> holds (enclose B e) (value v e).
Proof.
  intros H. induction e; cbn [enclose value];
    auto using added_holds, multiplied_holds, mapped_holds, greater_holds.
  - rewrite <- Q2R_integer. apply exactly_holds.
  - apply hull_holds.
    destruct (slope_cases (value v e1) (value v e2) (value v e3) (value v e4))
      as [[_ ->] | [_ ->]]; auto.
Qed.

Definition positive_on B e := is_positive (fst (enclose B e)).
Definition nonnegative_on B e := nonnegative (fst (enclose B e)).

Lemma positive_on_spec B v e : within B v -> positive_on B e = true -> 0 < value v e.
Proof. intros H. now apply positive_above, enclose_holds. Qed.

Lemma nonnegative_on_spec B v e : within B v -> nonnegative_on B e = true -> 0 <= value v e.
Proof. intros H. now apply nonnegative_above, enclose_holds. Qed.

Definition nonzero_on B e := let I := enclose B e in is_positive (fst I) || is_positive (snd I).

Lemma nonzero_on_spec B v e : within B v -> nonzero_on B e = true -> value v e <> 0.
Proof.
  intros [Hlow Hhigh]%(enclose_holds _ _ e) [E | E]%orb_true_iff.
  - apply (positive_above _ _ Hlow) in E. lra.
  - apply (positive_above _ _ Hhigh) in E. lra.
Qed.

Definition never_below B a b := nonnegative_on B (Sub a b).

Lemma never_below_spec B v a b : within B v -> never_below B a b = true -> value v b <= value v a.
Proof. intros H E%(nonnegative_on_spec _ _ _ H). cbn in E. lra. Qed.
