(* The separable loss and the NLL, on spaces of any number of slots. *)

From Coq Require Import Arith Bool Lia List Lra NArith Psatz ZArith QArith Qreals Reals.
Require Import Sums Softmax.
Import ListNotations.
Local Open Scope R_scope.

(** * Structured prediction, on any finite space and distribution *)

Definition structure := list nat.      (* the value of each slot *)
Definition scores := nat -> nat -> R.  (* the score of each slot and value *)

Definition minimises (risk : scores -> R) w := forall w', risk w <= risk w'.

(* w0 is within gap of the infimum, and every w that is at least as good has the property. *)
Definition near (risk : scores -> R) w0 gap (property : scores -> Prop) :=
  (forall w, risk w0 <= risk w + gap) /\ forall w, risk w <= risk w0 -> property w.

Section Prediction.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).

  Definition space :=
    (forall i, In i (seq 0 n) -> NoDup (values i)) /\
    forall y, In y Y -> length y = n /\ forall i, In i (seq 0 n) -> In (nth i y 0%nat) (values i).

  Definition score (w : scores) (y : structure) := sum (fun i => w i (nth i y 0%nat)) (seq 0 n).
  Definition separable w y :=
    - score w y + sum (fun i => ln (normaliser (values i) (w i))) (seq 0 n).
  Definition nll w y := - score w y + ln (normaliser Y (score w)).
  Definition risk (p : structure -> R) (loss : scores -> structure -> R) w :=
    sum (fun y => p y * loss w y) Y.
  Definition marginal (p : structure -> R) i v :=
    sum (fun y => if nth i y 0%nat =? v then p y else 0) Y.
  Definition predicts w y := In y Y /\ forall z, In z Y -> score w z <= score w y.

  Context (is_space : space).

  Lemma slot_expectation p i (f : nat -> R) : In i (seq 0 n) ->
    sum (fun y => p y * f (nth i y 0%nat)) Y = sum (fun v => marginal p i v * f v) (values i).
  Proof.
    intros Hi. destruct is_space as [Hv HY]. unfold marginal.
    rewrite (sum_ext _
      (fun y => sum (fun v => if nth i y 0%nat =? v then p y * f v else 0) (values i))).
    - rewrite sum_swap. apply sum_ext. intros v _. rewrite <- sum_scale.
      apply sum_ext. intros y _. destruct (_ =? _); lra.
    - intros y Hy. symmetry. apply (sum_select (fun v => p y * f v)); [auto | now apply HY].
  Qed.

  Lemma marginal_distribution p i :
    distribution Y p -> In i (seq 0 n) -> distribution (values i) (marginal p i).
  Proof.
    intros [Hp H1] Hi. split.
    - intros v _. apply sum_nonneg. intros y Hy%Hp. destruct (_ =? _); lra.
    - pose proof (slot_expectation p i (fun _ => 1) Hi) as H. cbn beta in H.
      rewrite (sum_scale p), (sum_scale (marginal p i)) in H. lra.
  Qed.

  (* The expected score depends on the distribution only through its marginals. *)
  Lemma expected_score p w :
    sum (fun y => p y * score w y) Y
    = sum (fun i => sum (fun v => marginal p i v * w i v) (values i)) (seq 0 n).
  Proof.
    rewrite (sum_ext _ (fun y => sum (fun i => w i (nth i y 0%nat) * p y) (seq 0 n))).
    - rewrite sum_swap. apply sum_ext. intros i Hi. rewrite <- slot_expectation by easy.
      apply sum_ext. intros. ring.
    - intros y _. rewrite sum_scale. apply Rmult_comm.
  Qed.

  Lemma expected_loss p w c : distribution Y p ->
    sum (fun y => p y * (- score w y + c)) Y = c - sum (fun y => p y * score w y) Y.
  Proof.
    intros [_ H]. rewrite (sum_ext _ (fun y => p y * c - p y * score w y)) by (intros; ring).
    rewrite sum_minus, sum_scale, H. ring.
  Qed.

  Context (p : structure -> R) (is_distribution : distribution Y p).

  (** ** The negative log-likelihood *)

  Definition same_marginals r :=
    forall i v, In i (seq 0 n) -> In v (values i) -> marginal r i v = marginal p i v.

  Lemma nll_risk r w :
    distribution Y r -> same_marginals r -> risk p nll w = entropy Y r + KL Y r (score w).
  Proof.
    intros Hr H. rewrite <- cross_entropy_KL by easy. unfold risk, nll, cross_entropy.
    rewrite expected_loss, !expected_score by easy. f_equal.
    apply sum_ext. intros i Hi. apply sum_ext. intros v Hv. now rewrite H.
  Qed.

  (* The enclosure bound. With delta = 0, it is optimality from stationarity. *)
  Theorem nll_enclosure r w0 delta :
    distribution Y r -> same_marginals r -> 0 <= delta -> 4 * KL Y r (score w0) <= delta * delta ->
    near (risk p nll) w0 (delta * delta)
      (fun w => forall y, In y Y -> r y - delta <= softmax Y (score w) y <= r y + delta).
  Proof.
    intros Hr Hm Hd H. split; intros w; rewrite !(nll_risk r) by easy.
    - pose proof (gibbs Y r (score w) Hr). nra.
    - intros Hw y Hy. apply KL_encloses; auto. lra.
  Qed.

  (* Theorem 1 of Corro (2023): if some scores realise p, they are optimal, and so is no other
     distribution; every minimiser then predicts a mode. *)
  Theorem theorem_1 v :
    (forall y, In y Y -> softmax Y (score v) y = p y) ->
    minimises (risk p nll) v /\
    forall w, minimises (risk p nll) w ->
      (forall y, In y Y -> softmax Y (score w) y = p y) /\
      forall y z, predicts w y -> In z Y -> p z <= p y.
  Proof.
    intros Hv. destruct (nll_enclosure p v 0) as [Hmin Hall]; try easy; try lra.
    { rewrite KL_zero by easy. lra. }
    split; [intros w; specialize (Hmin w); lra |]. intros w Hw.
    assert (H : forall y, In y Y -> softmax Y (score w) y = p y).
    { intros y Hy. specialize (Hall w (Hw v) y Hy). lra. }
    split; [easy |]. intros y z [Hy Hbest] Hz. rewrite <- !H by easy.
    apply Rnot_lt_le. intros Hlt%softmax_lt; try easy. specialize (Hbest z Hz). lra.
  Qed.

  (** ** The separable loss *)

  Lemma separable_risk w :
    risk p separable w = sum (fun i => entropy (values i) (marginal p i)) (seq 0 n)
                         + sum (fun i => KL (values i) (marginal p i) (w i)) (seq 0 n).
  Proof.
    unfold risk, separable. rewrite expected_loss, expected_score by easy.
    rewrite <- sum_minus, <- sum_plus. apply sum_ext. intros i Hi.
    now apply cross_entropy_KL, marginal_distribution.
  Qed.

  Definition fits_marginals delta (w : scores) := forall i v, In i (seq 0 n) -> In v (values i) ->
    marginal p i v - delta <= softmax (values i) (w i) v <= marginal p i v + delta.

  Theorem separable_enclosure w0 eta delta :
    0 <= delta -> 4 * (INR n * eta) <= delta * delta ->
    (forall i, In i (seq 0 n) -> KL (values i) (marginal p i) (w0 i) <= eta) ->
    near (risk p separable) w0 (delta * delta) (fits_marginals delta).
  Proof.
    intros Hd He H%sum_le. rewrite sum_const, length_range in H.
    assert (Hpos : forall (w : scores) i, In i (seq 0 n) ->
      0 <= KL (values i) (marginal p i) (w i)).
    { intros. now apply gibbs, marginal_distribution. }
    split; intros w; rewrite !separable_risk.
    - pose proof (sum_nonneg _ _ (Hpos w)). nra.
    - intros Hw i v Hi Hv. apply KL_encloses; auto using marginal_distribution.
      pose proof (sum_member _ _ i (Hpos w) Hi). lra.
  Qed.

  Theorem separable_attained :
    (forall i v, In i (seq 0 n) -> In v (values i) -> 0 < marginal p i v) ->
    minimises (risk p separable) (fun i v => ln (marginal p i v)).
  Proof.
    intros H w. destruct (separable_enclosure (fun i v => ln (marginal p i v)) 0 0) as [Hmin _];
      [lra | lra | | specialize (Hmin w); lra].
    intros i Hi. replace 0 with (sum (fun _ => 0) (values i)) by (rewrite sum_const; lra).
    apply (KL_small _ _ _ 0); [now apply marginal_distribution |].
    intros v Hv. cbn zeta. rewrite Rminus_0_r, exp_ln by auto. lra.
  Qed.

  (* Smoothing the marginals comes as near to the infimum as we like, zeros or not. *)
  Lemma separable_approach delta : 0 < delta ->
    exists w0, near (risk p separable) w0 (delta * delta) (fits_marginals delta).
  Proof.
    intros Hd. pose proof (pos_INR n). set (eta := delta * delta / (4 * (INR n + 1))).
    assert (He : 0 < eta) by (apply Rdiv_lt_0_compat; nra).
    assert (4 * (INR n + 1) * eta = delta * delta) by (unfold eta; field; lra).
    set (t i := eta / INR (length (values i))). exists (fun i v => ln (marginal p i v + t i)).
    apply (separable_enclosure _ eta); try lra. intros i Hi.
    pose proof (marginal_distribution p i is_distribution Hi) as Hmu.
    assert (Hk : 0 < INR (length (values i))).
    { apply lt_0_INR. destruct (has_member _ _ Hmu), (values i); [easy | cbn; lia]. }
    assert (0 < t i) by now apply Rdiv_lt_0_compat.
    replace eta with (sum (fun _ => t i) (values i)) by (rewrite sum_const; unfold t; field; lra).
    apply (KL_small _ _ _ 0); [easy |].
    intros v Hv%Hmu. cbn zeta. rewrite Rminus_0_r, exp_ln by lra. nra.
  Qed.

  (* Equations 3 and 4 of Corro (2023), with the constant for each word that they leave out. *)
  Theorem equations_3_and_4 w : minimises (risk p separable) w ->
    forall i v, In i (seq 0 n) -> In v (values i) -> softmax (values i) (w i) v = marginal p i v.
  Proof.
    intros Hw i v Hi Hv. apply Rle_antisym; apply le_epsilon; intros delta Hd;
      destruct (separable_approach delta Hd) as (w0 & _ & H);
      specialize (H w (Hw w0) i v Hi Hv); lra.
  Qed.

  (* Low noise: if one structure has a majority, all scores that are good enough predict it. *)
  Theorem low_noise m : In m Y -> 1 / 2 < p m ->
    exists w0, forall w, risk p separable w <= risk p separable w0 ->
      forall y, predicts w y -> y = m.
  Proof.
    intros Hm Hhalf. destruct (separable_approach ((p m - 1 / 2) / 2)) as (w0 & _ & H); [lra |].
    exists w0. intros w Hw%H y [Hy Hbest]. destruct is_space as [_ HY].
    destruct (HY m Hm) as [Lm Vm], (HY y Hy) as [Ly Vy].
    set (lead i := w i (nth i m 0%nat) - w i (nth i y 0%nat)).
    assert (Hwins : forall i, In i (seq 0 n) -> nth i y 0%nat <> nth i m 0%nat -> 0 < lead i).
    { intros i Hi Hne. apply Rgt_minus, (softmax_lt (values i)); auto.
      destruct (softmax_distribution (values i) (w i) _ (Vm i Hi)) as [Hq Hone].
      pose proof (sum_two _ _ _ _ Hq (Vy i Hi) (Vm i Hi) Hne). specialize (Hw i _ Hi (Vm i Hi)).
      assert (p m <= marginal p i (nth i m 0%nat)); [| lra].
      eapply Rle_trans; [| apply sum_member with (a := m); [| easy]]; cbn beta.
      - rewrite Nat.eqb_refl. lra.
      - intros z Hz%is_distribution. destruct (_ =? _); lra. }
    apply (nth_ext _ _ 0%nat 0%nat); [congruence |]. intros i Hi.
    assert (Hin : In i (seq 0 n)) by (apply in_seq; lia).
    destruct (Nat.eq_dec (nth i y 0%nat) (nth i m 0%nat)) as [| Hne]; [easy | exfalso].
    assert (Hsum : lead i <= sum lead (seq 0 n)).
    { apply sum_member; [| easy]. intros j Hj.
      destruct (Nat.eq_dec (nth j y 0%nat) (nth j m 0%nat)) as [E |]; [| auto using Rlt_le].
      unfold lead. rewrite E. lra. }
    specialize (Hwins i Hin Hne). specialize (Hbest m Hm).
    unfold lead at 2 in Hsum. rewrite sum_minus in Hsum. unfold score in Hbest. lra.
  Qed.

  Definition product_of_marginals (y : structure) :=
    product (fun i => marginal p i (nth i y 0%nat)) (seq 0 n).

  (* All scores that are good enough predict only structures with the greatest product. *)
  Theorem separable_predicts :
    exists w0, forall w, risk p separable w <= risk p separable w0 ->
      forall y z, predicts w y -> In z Y -> product_of_marginals z <= product_of_marginals y.
  Proof.
    destruct (least_gap (fun yz => product_of_marginals (fst yz))
      (fun yz => product_of_marginals (snd yz)) (list_prod Y Y)) as (gap & Hgap & Hapart).
    pose proof (pos_INR n). set (delta := gap / (2 * INR n + 1)).
    assert (Hd : 0 < delta) by (apply Rdiv_lt_0_compat; lra).
    assert ((2 * INR n + 1) * delta = gap) by (unfold delta; field; lra).
    destruct (separable_approach delta Hd) as (w0 & _ & Hfits).
    exists w0. intros w Hw%Hfits y z [Hy Hbest] Hz. apply Rnot_lt_le. intros Hlt.
    specialize (Hapart (y, z) (in_prod _ _ _ _ Hy Hz) Hlt). cbn [fst snd] in Hapart.
    set (c := sum (fun i => ln (normaliser (values i) (w i))) (seq 0 n)).
    assert (Hclose : forall x, In x Y ->
      - (INR n * delta) <= exp (score w x - c) - product_of_marginals x <= INR n * delta).
    { intros x [_ Hx]%is_space. unfold score, c. rewrite <- sum_minus, exp_sum.
      replace (INR n) with (INR (length (seq 0 n))) by now rewrite length_range.
      apply product_close. intros i Hi. specialize (Hx i Hi).
      pose proof (marginal_distribution p i is_distribution Hi) as Hmu.
      pose proof (softmax_distribution _ (w i) _ Hx) as Hq. rewrite <- softmax_exp by easy.
      split; [| split; [| auto]]; split; eauto using at_most_one; [apply Hmu | apply Hq]; easy. }
    pose proof (Hclose y Hy). pose proof (Hclose z Hz). specialize (Hbest z Hz).
    assert (score w y - c < score w z - c); [apply exp_lt_inv |]; lra.
  Qed.
End Prediction.

(** * Enumeration is complete *)

Section Enumeration.
  Context (values : nat -> list nat).

  Definition assignments (slots : list nat) : list structure :=
    fold_right (fun i rest => flat_map (fun v => map (cons v) rest) (values i)) [[]] slots.

  Lemma in_assignments n : forall k y, In y (assignments (seq k n)) <->
    length y = n /\ forall i, (i < n)%nat -> In (nth i y 0%nat) (values (k + i)).
  Proof.
    induction n as [| n IH]; intros k y; cbn [seq assignments fold_right].
    - split; [intros [<- | []]; split; [easy | lia] | intros [H _]; left; now destruct y].
    - rewrite in_flat_map. split.
      + intros (v & Hv & (rest & <- & [L H]%IH)%in_map_iff). split; [cbn; lia |].
        intros [| i] Hi; [now rewrite Nat.add_0_r | rewrite Nat.add_succ_r; apply H; lia].
      + intros [L H]. destruct y as [| v rest]; [easy |]. exists v. split.
        * rewrite <- (Nat.add_0_r k). apply (H 0%nat). lia.
        * apply in_map, IH. split; [now injection L |].
          intros i Hi. rewrite Nat.add_succ_comm. apply (H (S i)). lia.
  Qed.

  Theorem enumeration_complete n (fits : structure -> nat -> bool) y :
    In y (filter (fun y => forallb (fits y) (seq 0 n)) (assignments (seq 0 n))) <->
    length y = n /\ forall i, (i < n)%nat -> In (nth i y 0%nat) (values i) /\ fits y i = true.
  Proof.
    rewrite filter_In, in_assignments, forallb_forall. setoid_rewrite in_seq. cbn [Nat.add].
    firstorder auto with arith.
  Qed.
End Enumeration.

(** * Arithmetic on long integers, which Coq does bit by bit *)

Definition zsum (l : list Z) : Z := fold_right Z.add 0%Z l.

Lemma IZR_zsum {A} (f : A -> Z) l : IZR (zsum (map f l)) = sum (fun a => IZR (f a)) l.
Proof. induction l; [easy |]. rewrite sum_cons, <- IHl. apply plus_IZR. Qed.

Fixpoint karatsuba (depth : nat) (a b : Z) : Z :=
  match depth with
  | O => a * b
  | S depth =>
    if Z.min (Z.log2 a) (Z.log2 b) <? 150 then a * b else
    let h := Z.max (Z.log2 a) (Z.log2 b) / 2 in
    let a1 := Z.shiftr a h in let a0 := a - Z.shiftl a1 h in
    let b1 := Z.shiftr b h in let b0 := b - Z.shiftl b1 h in
    let high := karatsuba depth a1 b1 in
    let low := karatsuba depth a0 b0 in
    Z.shiftl (Z.shiftl high h + (karatsuba depth (a1 + a0) (b1 + b0) - high - low)) h + low
  end%Z.

Lemma karatsuba_spec depth : forall a b, karatsuba depth a b = (a * b)%Z.
Proof.
  induction depth as [| depth IH]; intros a b; [easy |]. cbn [karatsuba].
  destruct (_ <? _)%Z; [easy |]. rewrite !IH, !Z.shiftl_mul_pow2; [ring | ..];
    pose proof (Z.log2_nonneg a); apply Z.div_pos; lia.
Qed.

Notation "'dyadic'" := (Z * Z)%type (only parsing).  (* (a, e) stands for a * 2^e *)
Definition two := powerRZ 2.
Definition worth (x : dyadic) := IZR (fst x) * two (snd x).

Lemma two_pos e : 0 < two e.
Proof. apply powerRZ_lt. lra. Qed.
Lemma two_plus e f : two (e + f) = two e * two f.
Proof. apply powerRZ_add. lra. Qed.

Definition down (a e : Z) := Z.shiftl a e.
Definition up (a e : Z) := (- down (- a) e)%Z.

Lemma down_spec a e : IZR (down a e) <= IZR a * two e.
Proof.
  assert (E : forall k, (0 <= k)%Z -> two k = IZR (2 ^ k)).
  { intros [| k | k] Hk; [easy | symmetry; apply Zpower_pos_powerRZ | lia]. }
  unfold down. destruct (Z_le_gt_dec 0 e); [rewrite Z.shiftl_mul_pow2, mult_IZR, E by easy; lra |].
  apply Rmult_le_reg_l with (two (- e)); [apply two_pos |].
  rewrite (Rmult_comm (IZR a)), <- Rmult_assoc, <- two_plus, Z.add_opp_diag_l, Rmult_1_l.
  rewrite Z.shiftl_div_pow2, E, <- mult_IZR by lia. apply IZR_le, Z.mul_div_le. lia.
Qed.

Lemma up_spec a e : IZR a * two e <= IZR (up a e).
Proof. unfold up. pose proof (down_spec (- a) e). rewrite opp_IZR in *. lra. Qed.

(* Interval arithmetic: (lo, hi, e) holds the numbers from lo * 2^e to hi * 2^e. *)
Definition times (precision : Z) (x : dyadic) (interval : Z * Z * Z) : Z * Z * Z :=
  (let '(lo, hi, e) := interval in
   let low := karatsuba 12 lo (fst x) in
   let high := low + (hi - lo) * fst x in
   let s := Z.min 0 (precision - Z.log2 high) in
   (down low s, up high s, e + snd x - s))%Z.

(* Integers on either side of 2^shift times a product. *)
Definition bounds (precision shift : Z) (factors : list dyadic) : Z * Z :=
  let '(lo, hi, e) := fold_right (times precision) (1, 1, shift)%Z factors in (down lo e, up hi e).

Lemma bounds_spec {A} precision shift (f : A -> dyadic) l :
  (forall a, In a l -> 0 <= IZR (fst (f a))) ->
  IZR (fst (bounds precision shift (map f l))) <= product (fun a => worth (f a)) l * two shift
  <= IZR (snd (bounds precision shift (map f l))).
Proof.
  intros Hf. unfold bounds.
  assert (H : let '(lo, hi, e) := fold_right (times precision) (1, 1, shift)%Z (map f l) in
    IZR lo * two e <= product (fun a => worth (f a)) l * two shift <= IZR hi * two e).
  { unfold product. induction l as [| a l IH]; cbn [map fold_right]; [lra |].
    specialize (IH (fun b Hb => Hf b (or_intror Hb))). specialize (Hf a (or_introl eq_refl)).
    destruct (fold_right (times _) _ _) as [[lo hi] e]. unfold times. rewrite karatsuba_spec.
    replace (_ + (hi - lo) * _)%Z with (hi * fst (f a))%Z by ring.
    generalize (Z.min 0 (precision - Z.log2 (hi * fst (f a)))).
    intros s. pose proof (down_spec (lo * fst (f a)) s) as L.
    pose proof (up_spec (hi * fst (f a)) s) as U.
    rewrite mult_IZR in L, U. set (t := two (e + snd (f a) - s)).
    assert (E : two s * t = two e * two (snd (f a))).
    { unfold t. rewrite <- !two_plus. f_equal. ring. }
    assert (Ht : 0 < t) by apply two_pos.
    assert (0 <= worth (f a)) by (apply Rmult_le_pos; auto using Rlt_le, two_pos).
    assert (Hstep : forall x, x * IZR (fst (f a)) * two s * t = worth (f a) * (x * two e)).
    { intros. unfold worth. rewrite Rmult_assoc, E. ring. }
    apply (Rmult_le_compat_r t) in L, U; try lra. rewrite Hstep in L, U. split; nra. }
  destruct (fold_right _ _ _) as [[lo hi] e]. cbn [fst snd].
  pose proof (down_spec lo e). pose proof (up_spec hi e). lra.
Qed.

(** * Tables, so that the time of a check is linear in the number of slots *)

Fixpoint bump (v : nat) (x : Z) (row : list Z) : list Z :=
  match v with
  | O => (hd 0 row + x)%Z :: tl row
  | S v => hd 0%Z row :: bump v x (tl row)
  end.

(* Entry v sums the numbers that are paired with v. *)
Definition tally (pairs : list (nat * Z)) : list Z :=
  fold_right (fun pair => bump (fst pair) (snd pair)) [] pairs.

Lemma tally_spec {A} (key : A -> nat) (f : A -> Z) v l :
  nth v (tally (map (fun a => (key a, f a)) l)) 0%Z
  = zsum (map (fun a => if key a =? v then f a else 0%Z) l).
Proof.
  assert (H : forall k x v row,
    (nth v (bump k x row) 0 = (if (k =? v)%nat then x else 0) + nth v row 0)%Z).
  { induction k as [| k IH]; intros x [| [| u]] [| a row]; cbn [bump hd tl nth Nat.eqb];
      rewrite ?IH; cbn [nth]; lia. }
  induction l; [now destruct v |]. cbn [map tally zsum fold_right fst snd]. rewrite H. now f_equal.
Qed.

Definition member (l : list nat) : nat -> bool :=
  let marks := tally (map (fun v => (v, 1%Z)) l) in fun v => (0 <? nth v marks 0)%Z.

Lemma member_sound l v : member l v = true -> In v l.
Proof.
  unfold member. rewrite (tally_spec (fun v => v)). induction l as [| a l IH]; [easy |].
  cbn [map zsum fold_right In]. destruct (Nat.eqb_spec a v); auto.
Qed.

Fixpoint rising (least : nat) (l : list nat) : bool :=
  match l with [] => true | v :: l => (least <=? v) && rising (S v) l end.

Lemma rising_sound l : forall k, rising k l = true -> NoDup l /\ forall v, In v l -> (k <= v)%nat.
Proof.
  induction l as [| a l IH]; intros k; [split; [constructor | easy] |].
  intros [?%Nat.leb_le [? H']%IH]%andb_prop.
  split; [constructor; [intros ?%H'; lia | easy] | intros v [| ?%H']; lia].
Qed.

Fixpoint select {A} (fs : list (nat -> A)) (y : structure) : list A :=
  match fs with [] => [] | f :: fs => f (hd 0%nat y) :: select fs (tl y) end.

Lemma select_spec {A} n : forall (f : nat -> nat -> A) y,
  select (map f (seq 0 n)) y = map (fun i => f i (nth i y 0%nat)) (seq 0 n).
Proof.
  induction n as [| n IH]; intros f y; [easy |]. cbn [seq map select].
  rewrite <- seq_shift, !map_map, IH. f_equal; [now destruct y |].
  apply map_ext. now intros [|]; destruct y.
Qed.

Fixpoint columns (n : nat) (Y : list structure) : list (list nat) :=
  match n with O => [] | S n => map (hd 0%nat) Y :: columns n (map (@tl _) Y) end.

Lemma columns_spec n : forall Y i, (i < n)%nat ->
  nth i (columns n Y) [] = map (fun y => nth i y 0%nat) Y.
Proof.
  induction n as [| n IH]; intros Y [| i] Hi; try lia; cbn [columns nth].
  - apply map_ext. now intros [].
  - rewrite IH, map_map by lia. apply map_ext. now intros []; destruct i.
Qed.

(** * Certificates: the hypotheses above, by computation on integers *)

Definition same (y z : structure) : bool := if list_eq_dec Nat.eq_dec y z then true else false.

Definition lookup (table : list (structure * Q)) (y : structure) : Q :=
  match find (fun row => same (fst row) y) table with Some row => snd row | None => 0%Q end.

Fixpoint distinct (Y : list structure) : bool :=
  match Y with [] => true | y :: Y => negb (existsb (same y) Y) && distinct Y end.

Lemma distinct_sound Y : distinct Y = true -> NoDup Y.
Proof.
  induction Y as [| y Y IH]; [constructor |]. intros [H%negb_true_iff ?%IH]%andb_prop.
  constructor; [intros Hin | easy]. apply not_true_iff_false in H. apply H, existsb_exists.
  exists y. unfold same. now destruct list_eq_dec.
Qed.

Lemma same_in y Y : existsb (same y) Y = true -> In y Y.
Proof. intros (z & Hz & E)%existsb_exists. unfold same in E. now destruct list_eq_dec; subst. Qed.

Section Distribution.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).

  Definition check_space : bool :=
    let tests := map (fun i => member (values i)) (seq 0 n) in
    forallb (fun i => rising 0 (values i)) (seq 0 n) &&
    forallb (fun y => (length y =? n) && forallb (fun b => b) (select tests y)) Y.

  Lemma check_space_sound : check_space = true -> space n values Y.
  Proof.
    intros [Hv HY]%andb_prop. rewrite forallb_forall in Hv, HY. split.
    - intros i Hi%Hv. now apply rising_sound in Hi.
    - intros y [L%Nat.eqb_eq H]%HY%andb_prop. rewrite select_spec, forallb_forall in H.
      split; [easy |]. intros i Hi. exact (member_sound _ _ (H _ (in_map _ _ _ Hi))).
  Qed.

  (* The distribution r is count / total. *)
  Definition counted (r : structure -> R) (count : structure -> Z) (total : Z) :=
    0 < IZR total /\ distribution Y r /\ forall y, In y Y -> IZR (count y) = r y * IZR total.

  Definition check_counts count total : bool :=
    let counts := map count Y in
    ((0 <? total) && forallb (Z.leb 0) counts && (zsum counts =? total))%Z.

  Lemma check_counts_sound r count total : check_counts count total = true ->
    (forall y, In y Y -> r y = IZR (count y) / IZR total) -> counted r count total.
  Proof.
    intros [[Ht%Z.ltb_lt%IZR_lt H]%andb_prop E%Z.eqb_eq]%andb_prop Hr. rewrite forallb_forall in H.
    repeat split; [easy | | | intros y ->%Hr; field; lra].
    - intros y Hy. rewrite Hr by easy. apply Rle_mult_inv_pos; [| easy].
      now apply IZR_le, Z.leb_le, H, in_map.
    - rewrite (sum_ext _ _ _ Hr). unfold Rdiv. rewrite sum_scale, <- IZR_zsum, E. field. lra.
  Qed.

  (* The counts of each value of a slot. *)
  Definition tallies (count : structure -> Z) : nat -> nat -> Z :=
    let counts := map count Y in
    let cells := columns n Y in
    fun i => let row := tally (combine (nth i cells []) counts) in fun v => nth v row 0%Z.

  Lemma tallies_spec r count total i v : counted r count total -> In i (seq 0 n) ->
    IZR (tallies count i v) = marginal Y r i v * IZR total.
  Proof.
    intros (_ & _ & H) Hi%in_seq. unfold tallies, marginal. rewrite columns_spec by lia.
    replace (combine _ _) with (map (fun y => (nth i y 0%nat, count y)) Y)
      by (clear; induction Y; cbn; congruence).
    rewrite tally_spec, IZR_zsum, <- sum_scale. apply sum_ext. intros y Hy%H.
    destruct (_ =? _); lra.
  Qed.

  Context (table : list (structure * Q)) (total : positive).

  Definition real y := Q2R (lookup table y).

  (* Long probabilities have the total as their denominator, and then need no division. *)
  Definition count y : Z :=
    let (a, b) := lookup table y in if (b =? total)%positive then a else a * Zpos total / Zpos b.

  Definition check_table : bool :=
    check_counts count (Zpos total) &&
    forallb (fun y => let q := lookup table y in
      if (Qden q =? total)%positive then true else Qeq_bool q (count y # total)) Y.

  Lemma check_table_sound : check_table = true -> counted real count (Zpos total).
  Proof.
    intros [Hc H]%andb_prop. rewrite forallb_forall in H. apply (check_counts_sound _ _ _ Hc).
    intros y Hy%H. apply (Qeq_eqR _ (count y # total)). unfold count in *.
    destruct (lookup table y) as [a b]. cbn [Qden] in Hy.
    destruct (Pos.eqb_spec b total) as [E |]; [now rewrite E | now apply Qeq_bool_iff].
  Qed.
End Distribution.

Record evidence := {
  champion : structure;  (* outscores every structure that the claim excludes *)
  precision : Z;         (* the bits that products keep *)
  shift : Z;             (* products are compared after multiplying by 2 to this power *)
  (* The rest is for the NLL. *)
  weights : list (list dyadic);  (* for each slot and value; the scores w0 are their logs *)
  dual : list Z;         (* counts for Y with the marginals of p, near the products of weights *)
  multiple : Z;          (* the dual's total over the table's *)
  accuracy : positive    (* how near, in bits, unless the minimum is attained *)
}.

Section Certificate.
  Context (n : nat) (values : nat -> list nat) (Y : list structure).
  Context (table : list (structure * Q)) (total : positive).
  Context (e : evidence) (attained : bool) (allowed : structure -> bool).

  Definition proves loss := let risk := risk Y (real table) loss in
    (attained = true -> exists w, minimises risk w) /\
    exists w0, forall w, risk w <= risk w0 -> forall y, predicts n Y w y -> allowed y = true.

  Definition check_common : bool :=
    check_space n values Y && check_table Y table total && existsb (same (champion e)) Y.

  Lemma check_common_sound : check_common = true ->
    space n values Y /\ counted Y (real table) (count table total) (Zpos total) /\
    In (champion e) Y.
  Proof. now intros [[?%check_space_sound ?%check_table_sound]%andb_prop ?%same_in]%andb_prop. Qed.

  Definition check_separable : bool :=
    let mu := tallies n Y (count table total) in
    let factors := map (fun i => let row := mu i in fun v => (row v, 0%Z)) (seq 0 n) in
    let mass y := bounds (precision e) (shift e) (select factors y) in
    let bar := fst (mass (champion e)) in
    check_common &&
    forallb (fun i => let row := mu i in
      forallb (fun v => implb attained (0 <? row v)%Z) (values i)) (seq 0 n) &&
    forallb (fun y => allowed y || (snd (mass y) <? bar)%Z) Y.

  Theorem separable_certificate : check_separable = true -> proves (separable n values).
  Proof.
    intros [[(Hs & Hcount & Hc)%check_common_sound Hpos]%andb_prop Hbeats]%andb_prop.
    rewrite forallb_forall in Hpos, Hbeats. pose proof Hcount as (Ht & Hp & _).
    pose proof (fun i v => tallies_spec n Y _ _ _ i v Hcount) as Hmu. split.
    - intros ->. eexists. apply separable_attained; try easy. intros i v Hi Hv.
      specialize (Hpos i Hi). rewrite forallb_forall in Hpos.
      apply Hpos, Z.ltb_lt, IZR_lt in Hv. rewrite Hmu in Hv by easy. nra.
    - destruct (separable_predicts n values Y Hs _ Hp) as [w0 H]. exists w0. intros w Hw y Hy.
      specialize (H w Hw y _ Hy Hc). destruct Hy as [Hy _].
      destruct (orb_prop _ _ (Hbeats y Hy)) as [| Hlt%Z.ltb_lt%IZR_lt]; [easy | exfalso].
      rewrite !select_spec in Hlt.
      set (factor x i := (tallies n Y (count table total) i (nth i x 0%nat), 0%Z)).
      assert (B := fun x => bounds_spec (precision e) (shift e) (factor x) (seq 0 n)).
      assert (Hnonneg : forall x, In x Y -> forall i, In i (seq 0 n) ->
        0 <= IZR (fst (factor x i))).
      { intros x [_ Hx]%Hs i Hi. cbn [factor fst]. rewrite Hmu by easy.
        apply Rmult_le_pos; [apply (marginal_distribution n values); auto | lra]. }
      assert (E : forall x, product (fun i => worth (factor x i)) (seq 0 n)
        = product_of_marginals n Y (real table) x * IZR (Zpos total) ^ length (seq 0 n)).
      { intros x. unfold product_of_marginals. rewrite <- product_scale. apply product_ext.
        intros i Hi. unfold worth. cbn [factor fst snd two powerRZ]. rewrite Hmu by easy. lra. }
      pose proof (B _ (Hnonneg _ Hy)) as By. pose proof (B _ (Hnonneg _ Hc)) as Bc.
      rewrite E in By, Bc. unfold factor in By, Bc.
      apply (Rmult_le_compat_r (IZR (Zpos total) ^ length (seq 0 n))) in H; [| apply pow_le; lra].
      apply (Rmult_le_compat_r (two (shift e))) in H; [| apply Rlt_le, two_pos].
      cbn zeta in Hlt. lra.
  Qed.

  Let weight i : nat -> dyadic :=
    let row := nth i (weights e) [] in
    fun v => let (a, k) := nth v row (1, 0)%Z in (Zpos (Z.to_pos a), k).
  Let w0 : scores := fun i v => ln (worth (weight i v)).

  Lemma mass_bounds y :
    let b := bounds (precision e) (shift e) (select (map weight (seq 0 n)) y) in
    IZR (fst b) <= exp (score n w0 y) * two (shift e) <= IZR (snd b).
  Proof.
    assert (H : forall i v, 0 < IZR (fst (weight i v))).
    { intros. unfold weight. destruct nth. now apply IZR_lt. }
    unfold score. rewrite select_spec, exp_sum.
    rewrite (product_ext _ (fun i => worth (weight i (nth i y 0%nat)))).
    - apply bounds_spec. auto using Rlt_le.
    - intros. apply exp_ln, Rmult_lt_0_compat; auto using two_pos.
  Qed.

  Let share y := match find (fun row => same (fst row) y) (combine Y (dual e)) with
                 | Some row => snd row | None => 0%Z end.

  (* The relative tolerance, and an integer at most that part of x. *)
  Let epsilon := if attained then 0 else two (Zneg (accuracy e)).
  Let slack x := if attained then 0%Z else down x (Zneg (accuracy e)).

  Lemma slack_spec : 0 <= epsilon <= 1 / 2 /\ forall x, IZR (slack x) <= IZR x * epsilon.
  Proof.
    unfold epsilon, slack. destruct attained; split; intros; try lra; [| apply down_spec].
    split; [apply Rlt_le, two_pos |]. cbn [two powerRZ].
    destruct (Pos2Nat.is_succ (accuracy e)) as [k ->].
    unfold Rdiv. rewrite Rmult_1_l. apply Rinv_le_contravar; [lra |].
    cbn [pow]. pose proof (pow_R1_Rle 2 k). lra.
  Qed.

  (* Each mass is within epsilon of its share, or the share is 0 and the mass negligible. *)
  Definition check_masses (scale : Z) : bool :=
    let factors := map weight (seq 0 n) in
    forallb (fun y =>
      let (lo, hi) := bounds (precision e) (shift e) (select factors y) in
      let r := share y in
      if r =? 0 then hi * Z.of_nat (length Y) <=? slack (slack scale)
      else (r - slack r <=? lo) && (hi <=? r + slack r))%Z Y.

  Lemma check_masses_sound r scale : counted Y r share scale -> check_masses scale = true ->
    KL Y r (score n w0) <= 3 * (epsilon * epsilon).
  Proof.
    intros (Hscale & Hr & E) H. unfold check_masses in H. rewrite forallb_forall in H.
    destruct slack_spec as [He Hslack]. set (k := INR (length Y)).
    assert (Hk : 0 < k) by (apply lt_0_INR; destruct (has_member _ _ Hr), Y; [easy | cbn; lia]).
    set (tiny := epsilon * epsilon / k).
    assert (Htiny : k * tiny = epsilon * epsilon) by (unfold tiny; field; lra).
    replace (3 * _) with (sum (fun y => r y * (2 * (epsilon * epsilon)) + tiny) Y)
      by (rewrite sum_plus, sum_scale, sum_const, (proj2 Hr); fold k; lra).
    apply (KL_small _ _ _ (ln (IZR scale) - ln (two (shift e)))); [easy |]. intros y Hy m.
    assert (Hm : 0 < m) by apply exp_pos. pose proof (two_pos (shift e)).
    pose proof (mass_bounds y) as B. specialize (H y Hy). cbn zeta in B, H.
    replace (exp _ * _) with (m * IZR scale) in B.
    2: { unfold m, Rminus. rewrite exp_plus, exp_Ropp, exp_plus, exp_Ropp, !exp_ln by easy.
         field. lra. }
    destruct bounds as [lo hi]. cbn [fst snd] in B. specialize (E y Hy). clearbody m tiny.
    destruct (Z.eqb_spec (share y) 0) as [Z | _].
    - apply Z.leb_le, IZR_le in H. rewrite mult_IZR, <- INR_IZR_INZ in H. fold k in H.
      assert (r y = 0) as -> by (rewrite Z in E; nra).
      pose proof (Hslack scale). pose proof (Hslack (slack scale)).
      assert (m * k <= epsilon * epsilon) by (apply Rmult_le_reg_r with (IZR scale); nra).
      assert (m <= tiny); nra.
    - apply andb_prop in H as [L%Z.leb_le%IZR_le U%Z.leb_le%IZR_le].
      rewrite minus_IZR in L. rewrite plus_IZR in U. specialize (Hslack (share y)). rewrite E in *.
      assert (- (r y * epsilon) <= r y - m <= r y * epsilon).
      { split; apply Rmult_le_reg_r with (IZR scale); lra. }
      assert (0 <= r y) by now apply Hr. assert (r y <= 2 * m) by nra.
      assert (0 <= tiny) by nra. assert (0 <= r y * (epsilon * epsilon)) by nra.
      assert ((r y - m) * (r y - m) <= r y * (epsilon * epsilon) * r y) by nra. nra.
  Qed.

  Definition check_nll : bool :=
    let mu := tallies n Y (count table total) in
    let nu := tallies n Y share in
    let scale := karatsuba 12 (multiple e) (Zpos total) in
    let bar := (share (champion e) + slack (-8 * scale))%Z in
    check_common && check_counts Y share scale &&
    forallb (fun i => let a := mu i in let b := nu i in
      forallb (fun v => karatsuba 12 (multiple e) (a v) =? b v)%Z (values i)) (seq 0 n) &&
    check_masses scale && forallb (fun y => allowed y || (share y <? bar)%Z) Y.

  Theorem nll_certificate : check_nll = true -> proves (nll n Y).
  Proof.
    unfold check_nll. rewrite karatsuba_spec, 4 andb_true_iff, 2 forallb_forall.
    set (scale := (multiple e * Zpos total)%Z). set (r y := IZR (share y) / IZR scale).
    intros [[[[(Hs & Hcount & Hc)%check_common_sound Hdual] Hsame] Hmasses] Hbeats].
    apply (check_counts_sound Y r) in Hdual; [| easy].
    apply (check_masses_sound r _ Hdual) in Hmasses.
    pose proof Hcount as (_ & Hp & _). pose proof Hdual as (Hscale & Hr & E).
    destruct slack_spec as [He Hslack].
    destruct (nll_enclosure n values Y Hs _ Hp r w0 (4 * epsilon) Hr) as [Hnear Hall];
      [| lra | nra |].
    { intros i v Hi Hv. specialize (Hsame i Hi). cbn zeta in Hsame. rewrite forallb_forall in Hsame.
      apply Hsame, Z.eqb_eq, (f_equal IZR) in Hv. rewrite karatsuba_spec, mult_IZR in Hv.
      rewrite (tallies_spec _ _ _ _ _ _ _ Hcount Hi) in Hv.
      rewrite (tallies_spec _ _ _ _ _ _ _ Hdual Hi) in Hv.
      apply Rmult_eq_reg_r with (IZR scale); [| lra]. rewrite <- Hv. unfold scale.
      rewrite mult_IZR. ring. }
    split.
    - intros A. exists w0. intros w. specialize (Hnear w). unfold epsilon in Hnear.
      rewrite A in Hnear. lra.
    - exists w0. intros w Hw y [Hy Hbest].
      destruct (orb_prop _ _ (Hbeats y Hy)) as [| Hlt%Z.ltb_lt%IZR_lt]; [easy | exfalso].
      specialize (Hslack (-8 * scale)%Z). rewrite mult_IZR in Hslack.
      rewrite plus_IZR, !E in Hlt by easy.
      assert (r y + 8 * epsilon < r (champion e)) by (apply Rmult_lt_reg_r with (IZR scale); lra).
      apply (Rle_not_lt _ _ (Hbest _ Hc)), (softmax_lt Y); try easy.
      pose proof (Hall w Hw _ Hy). pose proof (Hall w Hw _ Hc). lra.
  Qed.
End Certificate.

(** * From a checked certificate to the statement at the head of a file *)

Section Statement.
  Context (n : nat) (Y : list structure) (well_formed : structure -> Prop).
  Context (complete : forall y, In y Y <-> well_formed y).
  Context (table : list (structure * Q)) (total : positive) (m : structure).

  Definition less_probable y := (count table total y <? count table total m)%Z.
  Definition as_probable y := (count table total m <=? count table total y)%Z.

  Definition check_setting : bool :=
    distinct Y && check_table Y table total && existsb (same m) Y &&
    let top := count table total m in forallb (fun y => count table total y <=? top)%Z Y.

  Context (setting : check_setting = true).

  Lemma setting_parts :
    distinct Y = true /\ check_table Y table total = true /\
    existsb (same m) Y = true /\
    forallb (fun y => count table total y <=? count table total m)%Z Y = true.
  Proof. rewrite <- !andb_true_iff, !andb_assoc. exact setting. Qed.

  Lemma compare_sound y : In y Y ->
    (less_probable y = true -> real table y < real table m) /\
    (as_probable y = true -> real table m <= real table y) /\ real table y <= real table m.
  Proof.
    destruct setting_parts as (_ & (Ht & _ & E)%check_table_sound & Hm%same_in & H).
    rewrite forallb_forall in H. intros Hy. specialize (H y Hy).
    apply Z.leb_le, IZR_le in H as L.
    repeat split; [clear L; intros L%Z.ltb_lt%IZR_lt | clear L; intros L%Z.leb_le%IZR_le |];
      rewrite !E in L by easy; nra.
  Qed.

  Lemma less_probable_sound y : In y Y -> less_probable y = true -> real table y < real table m.
  Proof. now intros H%compare_sound. Qed.

  Lemma as_probable_sound y : In y Y -> as_probable y = true -> real table m <= real table y.
  Proof. now intros H%compare_sound. Qed.

  Theorem setting_sound :
    (forall y, In y Y <-> well_formed y) /\ NoDup Y /\ distribution Y (real table) /\
    well_formed m /\ forall y, well_formed y -> real table y <= real table m.
  Proof.
    destruct setting_parts
      as (?%distinct_sound & (_ & ? & _)%check_table_sound & ?%same_in%complete & _).
    repeat (split; [easy |]). now intros y Hy%complete%compare_sound.
  Qed.

  Let best w y := well_formed y /\ forall z, well_formed z -> score n w z <= score n w y.

  Context (loss : scores -> structure -> R) (attained : bool).
  Context (allowed : structure -> bool) (claim : structure -> Prop).
  Context (checked : proves n Y table attained allowed loss).
  Context (meaning : forall y, In y Y -> allowed y = true -> claim y).

  Let risk := risk Y (real table) loss.

  Theorem near_minimisers : exists w0, forall w, risk w <= risk w0 -> forall y, best w y -> claim y.
  Proof.
    destruct checked as (_ & w0 & H). exists w0. intros w Hw y [Hy%complete Hbest].
    apply (meaning y Hy), (H w Hw). split; [easy |]. now intros z Hz%complete%Hbest.
  Qed.

  Theorem minimisers : attained = true ->
    (exists w, minimises risk w) /\ forall w, minimises risk w -> forall y, best w y -> claim y.
  Proof.
    intros A. split; [now apply checked |]. destruct near_minimisers as [w0 H].
    intros w Hw. apply H, Hw.
  Qed.
End Statement.
