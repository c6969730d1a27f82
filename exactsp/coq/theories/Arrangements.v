(* The five ways to read numbers x from scores v, and the contest of each. *)

From Coq Require Import Arith Lia List Lra Psatz Reals.
Require Import Sums Meaning Verdicts Shape Contest Exchange.
Local Open Scope R_scope.

Inductive arrangement := OverSoftmax | OverSigmoids | OverReals | OverSumZero | OverPairs.

Section Arrangement.
  Variables (over : arrangement) (k : nat).
  Hypothesis Hk : (2 <= k)%nat.

  Definition read (v : nat -> R) j :=
    match over with
    | OverSoftmax => exp (v j) / sum_below k (fun i => exp (v i))
    | OverSigmoids => 1 / (1 + exp (- v j))
    | OverReals => v j
    | OverSumZero | OverPairs => v j - sum_below k v / INR k
    end.
  Definition unread x :=
    match over with OverSoftmax => ln x | OverSigmoids => ln x - ln (1 - x) | _ => x end.
  Definition ignores (shift : R) :=
    match over with OverSigmoids | OverReals => shift = 0 | _ => True end.

  Definition inside :=
    match over with OverSoftmax | OverSigmoids => unit_interval | _ => any_real end.
  Definition range_of :=
    match over with
    | OverSoftmax => simplex k
    | OverSigmoids | OverReals => each_inside k inside
    | OverSumZero | OverPairs => sum_zero k
    end.

  Definition contest_of (f g : R -> R) := {|
    size := k;
    range := range_of;
    F x j := match over with
             | OverPairs => sum_below k (fun i => if i =? j then 0 else f (x j - x i))
             | _ => f (x j)
             end;
    G x j := match over with OverPairs => 0 | _ => g (x j) end
  |}.

  Lemma size_positive : 0 < INR k.
  Proof. apply lt_0_INR. lia. Qed.

  Lemma exps_positive v : 0 < sum_below k (fun i => exp (v i)).
  Proof.
    apply Rlt_le_trans with (exp (v 0%nat)); [apply exp_pos |].
    apply (sum_member (fun i => exp (v i))); [auto using Rlt_le, exp_pos | apply in_range; lia].
  Qed.

  Lemma sigmoid_inside u : unit_interval (1 / (1 + exp (- u))).
  Proof.
    pose proof (exp_pos (- u)). split; [apply Rdiv_lt_0_compat; lra |].
    apply Rmult_lt_reg_r with (1 + exp (- u)); [| field_simplify]; lra.
  Qed.

  Lemma read_in_range v : range_of (read v).
  Proof.
    pose proof (exps_positive v). pose proof size_positive. unfold range_of, read, inside.
    destruct over; try easy.
    3, 4: unfold sum_zero; rewrite sum_below_sum, sum_minus, <- !sum_below_sum, sum_below_const;
      field; lra.
    - split; [auto using Rdiv_lt_0_compat, exp_pos |].
      unfold Rdiv. rewrite sum_below_sum, sum_scale. apply Rinv_r. now apply Rgt_not_eq.
    - intros j _. apply sigmoid_inside.
  Qed.

  Lemma range_inside x j : range_of x -> (j < k)%nat -> inside (x j).
  Proof.
    unfold range_of, inside. destruct over; try easy; [| auto].
    intros [Hpositive Hsum] Hj. split; [auto |].
    assert (exists i, (i < k)%nat /\ i <> j) as (i & Hi & Hother).
    { destruct j; [exists 1%nat | exists 0%nat]; lia. }
    enough (x i + x j <= sum_below k x) by (specialize (Hpositive i Hi); lra).
    apply sum_two; rewrite ?in_range; auto. intros c Hc%in_range%Hpositive. lra.
  Qed.

  Lemma read_rises v i j : v i <= v j -> read v i <= read v j.
  Proof.
    assert (Hexp : forall a b, a <= b -> exp a <= exp b).
    { intros a b [H%exp_increasing | ->]; lra. }
    intros H. unfold read. destruct over; try lra.
    - apply Rmult_le_compat_r; auto using Rlt_le, Rinv_0_lt_compat, exps_positive.
    - apply Rmult_le_compat_l, Rinv_le_contravar; [lra | pose proof (exp_pos (- v j)); lra |].
      apply Rplus_le_compat_l, Hexp. lra.
  Qed.

  Lemma read_unread x v shift :
    range_of x -> ignores shift -> (forall j, (j < k)%nat -> v j = unread (x j) + shift) ->
    forall j, (j < k)%nat -> read v j = x j.
  Proof.
    intros Hx Hshift Hv j Hj. pose proof (range_inside x j Hx Hj) as Hin. pose proof size_positive.
    unfold read, unread, range_of, ignores, inside in *. destruct over.
    4, 5: rewrite (sum_below_ext _ _ _ Hv), Hv, sum_below_sum, sum_plus, <- !sum_below_sum, Hx,
      sum_below_const by easy; field; lra.
    - assert (Hexp : forall i, (i < k)%nat -> exp (v i) = x i * exp shift).
      { intros i Hi. rewrite Hv, exp_plus, exp_ln; auto. now apply Hx. }
      rewrite (sum_below_ext _ _ _ Hexp), Hexp, sum_below_sum, sum_scale by easy.
      rewrite <- sum_below_sum, (proj2 Hx). field. apply Rgt_not_eq, exp_pos.
    - destruct Hin. replace (- v j) with (ln (1 - x j) + - ln (x j)) by (rewrite Hv by easy; lra).
      rewrite exp_plus, exp_Ropp, !exp_ln by lra. field. lra.
    - rewrite Hv by easy. lra.
  Qed.

  Lemma contest_regular f g :
    (exists m, forall x, inside x -> m <= f x /\ m <= g x) -> regular (contest_of f g).
  Proof.
    intros [m Hm]. split; cbn [contest_of size range F G].
    - exists (read (fun _ => 0)). apply read_in_range.
    - pose proof range_inside as Hin. unfold inside in *.
      destruct over; try (exists m; intros; now apply Hm, Hin).
      pose proof size_positive. pose proof (Rmin_l m 0). pose proof (Rmin_r m 0).
      exists (INR k * Rmin m 0). intros x j _ _. split; [| nra].
      rewrite <- sum_below_const. apply sum_below_le. intros i _.
      destruct (i =? j), (Hm (x j - x i) I); lra.
    - intros A B x x' H. apply sum_below_ext. intros j Hj. cbn [contest_of size F G] in *.
      rewrite (H j Hj). destruct over; try easy. do 2 f_equal.
      apply sum_below_ext. now intros i ->%H.
  Qed.
End Arrangement.

Lemma pairs_weighted k f g A B x : weighted (contest_of OverPairs k f g) A B x = pair_total k A f x.
Proof. apply sum_below_ext. intros j _. cbn [contest_of F G]. ring. Qed.
