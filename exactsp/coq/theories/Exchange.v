(* From a problem to its contests. There is one for each slot, and the loss sums over them. *)

From Coq Require Import Arith Classical Lia List Lra Psatz Reals.
Require Import Sums Meaning Verdicts Contest.
Local Open Scope R_scope.

Lemma finite_choice {X} (some : X) (holds : nat -> X -> Prop) n :
  (forall i, (i < n)%nat -> exists x, holds i x) ->
  exists xs, forall i, (i < n)%nat -> holds i (xs i).
Proof.
  induction n; intros H; [now exists (fun _ => some) |].
  destruct IHn as [xs Hxs], (H n) as [x Hx]; auto. exists (fun i => if i =? n then x else xs i).
  intros i Hi. destruct (Nat.eqb_spec i n) as [-> |]; [easy | apply Hxs; lia].
Qed.

Lemma sum_below_const n c : sum_below n (fun _ => c) = INR n * c.
Proof. now rewrite sum_below_sum, sum_const, length_range. Qed.

Lemma sum_below_linear n a b f g :
  sum_below n (fun i => f i * a + g i * b) = sum_below n f * a + sum_below n g * b.
Proof. now rewrite !sum_below_sum, sum_plus, !sum_scale. Qed.

Lemma sum_below_select n f i : (i < n)%nat ->
  sum_below n (fun j => if i =? j then f j else 0) = f i.
Proof. intros H%in_range. exact (sum_select f i _ (seq_NoDup _ _) H). Qed.

Lemma sum_below_but n y f g : (y < n)%nat ->
  sum_below n (fun j => if j =? y then f j else g j) = sum_below n g + f y - g y.
Proof.
  intros Hy. unfold Rminus.
  rewrite Rplus_assoc, <- (sum_below_select n (fun j => f j + - g j) y Hy).
  rewrite !sum_below_sum, <- sum_plus. apply sum_ext. intros j _. rewrite Nat.eqb_sym.
  destruct (y =? j); ring.
Qed.

(** * One contest, in which each j has the two terms F and G *)

Record contest := {
  size : nat;
  range : (nat -> R) -> Prop;
  F : (nat -> R) -> nat -> R;
  G : (nat -> R) -> nat -> R
}.

Section OneContest.
  Variable C : contest.
  Let k := size C.

  Definition weighted A B x := sum_below k (fun j => A j * F C x j + B j * G C x j).

  Record regular : Prop := {
    inhabited : exists x, range C x;
    floored : exists m, forall x j, range C x -> (j < k)%nat -> m <= F C x j /\ m <= G C x j;
    local : forall A B x x', (forall j, (j < k)%nat -> x j = x' j) ->
      weighted A B x = weighted A B x'
  }.

  Definition improves := forall mass A B y z,
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    exists gap, 0 < gap /\ gains k (range C) (weighted A B) z gap.

  (* The gap is a square, over a load that is linear in the weights. *)
  Definition improves_at (per_mass per_B fall : R) := forall mass A B y z gap,
    weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
    2 * (per_mass * mass + per_B * sum_below k B) * gap <= ((B z - B y) * fall) ^ 2 ->
    gains k (range C) (weighted A B) z gap.
End OneContest.

(** * The form of exchange *)

(* Truths are y, outputs z, slots i, and the values of a slot j. *)
Record form := {
  slots : nat;
  xs : (nat -> R) -> nat -> nat -> R;  (* xs w i j *)
  pick : nat -> nat -> nat;            (* pick z i *)
  price : nat -> nat -> nat -> R;      (* price y i j *)
  scale : nat -> R;
  mass : nat -> nat -> R;              (* mass y i *)
  offset : nat -> nat -> R;
  rest : nat -> R
}.

Definition of_G (E : form) y i j := scale E i * price E y i j + offset E y i.
Definition of_F (E : form) y i j := mass E y i - of_G E y i j.

Record has_form (P : problem) (C : contest) (E : form) : Prop := {
  in_range_of : forall w i, domain P w -> (i < slots E)%nat -> range C (xs E w i);
  onto : forall X, (forall i, (i < slots E)%nat -> range C (X i)) ->
    exists w, domain P w /\ forall i j, (i < slots E)%nat -> (j < size C)%nat -> xs E w i j = X i j;
  picks : forall z i, (z < outputs P)%nat -> (i < slots E)%nat -> (pick E z i < size C)%nat;
  first : forall w z i j, domain P w -> predicts P w z -> (i < slots E)%nat -> (j < size C)%nat ->
    xs E w i j <= xs E w i (pick E z i);
  cost_form : forall y z, (y < truths P)%nat -> (z < outputs P)%nat ->
    cost P y z = sum_below (slots E) (fun i => price E y i (pick E z i));
  loss_form : forall w y, domain P w -> (y < truths P)%nat -> loss P w y =
    sum_below (slots E) (fun i => weighted C (of_F E y i) (of_G E y i) (xs E w i)) + rest E y;
  scaled : forall i, (i < slots E)%nat -> 0 < scale E i;
  signed : forall y i j, (y < truths P)%nat -> (i < slots E)%nat -> (j < size C)%nat ->
    0 <= of_F E y i j /\ 0 <= of_G E y i j
}.

Section Exchange.
  Variables (P : problem) (C : contest) (E : form) (p : nat -> R).
  Hypotheses (Hform : has_form P C E) (Hregular : regular C) (Hp : distribution P p).

  Let mean (f : nat -> R) := sum_below (truths P) (fun y => p y * f y).
  Let A i j := mean (fun y => of_F E y i j).
  Let B i j := mean (fun y => of_G E y i j).
  Let slot_risk i := weighted C (A i) (B i).
  Let slot_regret z best i :=
    mean (fun y => price E y i (pick E z i)) - mean (fun y => price E y i (pick E best i)).

  Lemma mean_ext f g : (forall y, (y < truths P)%nat -> f y = g y) -> mean f = mean g.
  Proof. intros H. apply sum_below_ext. now intros y ->%H. Qed.

  Lemma mean_le f g : (forall y, (y < truths P)%nat -> f y <= g y) -> mean f <= mean g.
  Proof.
    intros H. apply sum_below_le. intros y Hy. apply Rmult_le_compat_l; [apply Hp |]; auto.
  Qed.

  Lemma mean_const c : mean (fun _ => c) = c.
  Proof. unfold mean. rewrite sum_below_sum, sum_scale, <- sum_below_sum, (proj2 Hp). ring. Qed.

  Lemma mean_linear a b f g h :
    (forall y, (y < truths P)%nat -> h y = f y * a + g y * b) -> mean h = mean f * a + mean g * b.
  Proof.
    intros H. unfold mean. rewrite <- sum_below_linear. apply sum_below_ext. intros y ->%H. ring.
  Qed.

  Lemma mean_sum n f :
    mean (fun y => sum_below n (f y)) = sum_below n (fun i => mean (fun y => f y i)).
  Proof.
    etransitivity; [| apply (sum_swap (fun y i => p y * f y i))]. apply sum_ext. intros y _.
    rewrite Rmult_comm, sum_below_sum, <- sum_scale. apply sum_ext. intros. ring.
  Qed.

  Lemma mean_weights i : (i < slots E)%nat ->
    weights (size C) (mean (fun y => mass E y i)) (A i) (B i).
  Proof.
    intros Hi j Hj. repeat split.
    1, 2: rewrite <- (mean_const 0); apply mean_le; intros; now apply Hform.
    rewrite (mean_linear 1 1 (fun y => of_F E y i j) (fun y => of_G E y i j));
      [unfold A, B; ring |].
    intros. unfold of_F. ring.
  Qed.

  Lemma risk_by_slot w : domain P w ->
    risk P p w = sum_below (slots E) (fun i => slot_risk i (xs E w i)) + mean (rest E).
  Proof.
    intros Hw. change (risk P p w) with (mean (loss P w)).
    set (term y i := weighted C (of_F E y i) (of_G E y i) (xs E w i)).
    rewrite (mean_linear 1 1 (fun y => sum_below (slots E) (term y)) (rest E))
      by (intros; rewrite !Rmult_1_r; now apply Hform).
    rewrite !Rmult_1_r, mean_sum. f_equal. apply sum_below_ext. intros i _.
    unfold term, weighted. rewrite (mean_sum _ (fun y j => _ + _)). apply sum_below_ext. intros j _.
    now apply mean_linear.
  Qed.

  Lemma regret_by_slot z best : (z < outputs P)%nat -> (best < outputs P)%nat ->
    regret P p z best = sum_below (slots E) (slot_regret z best).
  Proof.
    intros Hz Hbest. unfold slot_regret. rewrite sum_below_sum, sum_minus, <- !sum_below_sum.
    rewrite <- !mean_sum. unfold regret. f_equal; apply mean_ext; intros; now apply Hform.
  Qed.

  Lemma B_follows_cost z best i :
    B i (pick E z i) - B i (pick E best i) = scale E i * slot_regret z best i.
  Proof.
    assert (H : forall j,
      B i j = mean (fun y => price E y i j) * scale E i + mean (fun y => offset E y i) * 1).
    { intros j. apply mean_linear. intros. unfold of_G. ring. }
    rewrite !H. unfold slot_regret. ring.
  Qed.

  Lemma exchange_well_posed : well_posed P p.
  Proof.
    destruct Hregular as [[x Hx] [m Hm] _]. split.
    { destruct (onto _ _ _ Hform (fun _ => x)) as (w & Hw & _); eauto. }
    exists (sum_below (slots E) (fun i => sum_below (size C) (fun j => A i j * m + B i j * m))
            + mean (rest E)).
    intros w Hw. rewrite risk_by_slot by easy. apply Rplus_le_compat_r, sum_below_le. intros i Hi.
    apply sum_below_le. intros j Hj. destruct (mean_weights i Hi j Hj) as (? & ? & _).
    destruct (Hm (xs E w i) j); [now apply Hform | easy |].
    apply Rplus_le_compat; now apply Rmult_le_compat_l.
  Qed.

  Lemma gains_add w z gaps : domain P w -> predicts P w z ->
    (forall i, (i < slots E)%nat -> 0 < gaps i ->
       gains (size C) (range C) (slot_risk i) (pick E z i) (gaps i)) ->
    improvable P p w (sum_below (slots E) gaps).
  Proof.
    intros Hw Hfirst H.
    destruct (finite_choice w (fun i x =>
      range C x /\ slot_risk i x + gaps i <= slot_risk i (xs E w i)) (slots E)) as [X HX].
    { intros i Hi. pose proof (in_range_of _ _ _ Hform w i Hw Hi).
      destruct (Rlt_dec 0 (gaps i)); [| exists (xs E w i); split; [easy | lra]].
      apply H; auto. intros j Hj. now apply (first _ _ _ Hform). }
    destruct (onto _ _ _ Hform X) as (v & Hv & Hsame); [apply HX |].
    exists v. split; [easy |]. rewrite !risk_by_slot by easy.
    enough (sum_below (slots E) (fun i => slot_risk i (xs E v i) + gaps i) <=
            sum_below (slots E) (fun i => slot_risk i (xs E w i))) as Hsum
      by (rewrite sum_below_sum, sum_plus, <- !sum_below_sum in Hsum; lra).
    apply sum_below_le. intros i Hi. unfold slot_risk at 1.
    rewrite (local _ Hregular _ _ _ (X i)) by auto. now apply HX.
  Qed.

  Theorem exchange_consistent : improves C -> consistent P p.
  Proof.
    intros Himproves. apply by_unreachable; [exact exchange_well_posed |]. intros z Hz Hwrong.
    destruct (bayes_exists P p) as [best Hbest]; [lia |].
    pose proof (regret_positive P p z best Hz Hwrong Hbest) as Hregret. destruct Hbest as [Hbest _].
    assert (exists i, (i < slots E)%nat /\ 0 < slot_regret z best i) as (i & Hi & Hslot).
    { apply NNPP. intros Hnone. rewrite regret_by_slot in Hregret by easy.
      apply (Rlt_not_le _ _ Hregret). rewrite <- (Rmult_0_r (INR (slots E))), <- sum_below_const.
      apply sum_below_le. intros i Hi. apply Rnot_lt_le. eauto. }
    destruct (Himproves _ _ _ (pick E best i) (pick E z i) (mean_weights i Hi))
      as (gap & Hgap & Hgains); try now apply Hform.
    { apply Rminus_gt. rewrite B_follows_cost. apply Rmult_lt_0_compat; [now apply Hform | easy]. }
    exists gap. split; [easy |]. intros w Hw Hfirst.
    rewrite <- (sum_below_select _ (fun _ => gap) i Hi). apply (gains_add w z); auto.
    intros i' _. destruct (Nat.eqb_spec i i') as [<- |]; [easy | lra].
  Qed.

  Theorem exchange_bound per_mass per_B fall constant :
    improves_at C per_mass per_B fall -> 0 <= constant ->
    (forall y i, (y < truths P)%nat -> (i < slots E)%nat ->
       2 * (per_mass * mass E y i + per_B * sum_below (size C) (of_G E y i))
         * (constant * INR (slots E)) <= (scale E i * fall) ^ 2) ->
    regret_bound P p constant 2.
  Proof.
    intros Himproves Hconstant Henough. apply by_floors; [exact exchange_well_posed | lia |].
    intros m w z best Hm Hw Hfirst [Hbest _] Hregret. pose proof (proj1 Hfirst) as Hz.
    pose proof (regret_by_slot z best Hz Hbest) as Hsum. set (r := regret P p z best) in *.
    assert (Hn : 0 < INR (slots E))
      by (destruct (slots E); [cbn in Hsum; lra | apply lt_0_INR; lia]).
    set (n := INR (slots E)) in *. set (share := r / n).
    assert (Hshare : 0 < share) by now apply Rdiv_lt_0_compat.
    (* Each slot gains the tangent of its square at the mean regret of a slot. *)
    destruct (gains_add w z
      (fun i => slot_regret z best i * (2 * constant * r) + 1 * (- constant * r * share)) Hw Hfirst)
      as (v & Hv%Hm & Hgain).
    2: { rewrite sum_below_linear, sum_below_const, <- Hsum in Hgain. fold n in Hgain.
         assert (n * 1 * (- constant * r * share) = - constant * r * r)
           by (unfold share; field; lra).
         lra. }
    intros i Hi. set (d := slot_regret z best i).
    replace (d * _ + _) with (constant * n * (share * (2 * d - share)))
      by (unfold share; field; lra).
    intros Hgap. assert (Hcn : 0 <= constant * n) by (clear - Hconstant Hn; nra).
    assert (Hd : 0 < d).
    { apply Rnot_le_lt. intros Hd.
      assert (share * (2 * d - share) <= 0) by (clear - Hd Hshare; nra).
      clear - Hgap Hcn H. nra. }
    assert (Hgains : gains (size C) (range C) (slot_risk i) (pick E z i) (constant * n * d ^ 2)).
    { apply (Himproves _ _ _ (pick E best i) _ _ (mean_weights i Hi)); try now apply Hform.
      - apply Rminus_gt. rewrite B_follows_cost. apply Rmult_lt_0_compat; [now apply Hform | easy].
      - pose proof (mean_le _ _ (fun y Hy => Henough y i Hy Hi)) as H.
        rewrite mean_const, (mean_linear (2 * per_mass * constant * n) (2 * per_B * constant * n)
          (fun y => mass E y i) (fun y => sum_below (size C) (of_G E y i))), mean_sum in H
          by (intros; ring).
        apply (Rmult_le_compat_r _ _ _ (pow2_ge_0 d)) in H.
        rewrite B_follows_cost. fold d. unfold B. lra. }
    intros x Hx Hgreatest. destruct (Hgains x Hx Hgreatest) as (better & ? & ?).
    exists better. split; [easy |]. pose proof (Rmult_le_pos _ _ Hcn (pow2_ge_0 (d - share))). lra.
  Qed.
End Exchange.
