(* That a problem of one size has the form of exchange, from facts that unfold to conjunctions. *)

From Coq Require Import Arith Bool Lia List Lra Reals.
Require Import Sums Meaning Verdicts Shape Contest Exchange Arrangements.
Import ListNotations.
Local Open Scope R_scope.

Definition below n (holds : nat -> Prop) := fold_right (fun i => and (holds i)) True (seq 0 n).

Lemma below_all n holds : below n holds <-> forall i, (i < n)%nat -> holds i.
Proof.
  unfold below. rewrite <- Forall_fold_right, Forall_forall. now setoid_rewrite in_range.
Qed.

(** * A softmax whose probabilities have names *)

Lemma pool_is ts qs pool :
  ts = map (fun q => ln q + pool) qs -> Forall (Rlt 0) qs -> fold_right Rplus 0 qs = 1 ->
  log_sum_exp ts = pool.
Proof.
  rewrite Forall_forall. intros -> Hpositive Hsum. unfold log_sum_exp. rewrite map_map.
  change (ln (sum (fun q => exp (ln q + pool)) qs) = pool).
  rewrite (sum_ext _ (fun q => q * exp pool)) by (intros; rewrite exp_plus, exp_ln; auto).
  rewrite sum_scale. unfold sum. now rewrite map_id, Hsum, Rmult_1_l, ln_exp.
Qed.

Lemma share_is ts t q : t - log_sum_exp ts = ln q -> 0 < q -> softmax ts t = q.
Proof. unfold softmax. intros ->. apply exp_ln. Qed.

Lemma times_one x same a b : same = x /\ a = b /\ 0 < b -> same * (a / b) = x.
Proof. intros (-> & -> & ?). field. lra. Qed.

(** * The form *)

Section OneSize.
  Variables (P : problem) (over : arrangement) (k : nat) (f g link : R -> R).
  Variables (options : (nat -> R) -> list (list R)) (picks : list (list nat)).
  Variables (prices : list (list (list R))) (scales rests : list R).
  Variables masses offsets : list (list R).

  Let n := length scales.
  Let C := contest_of over k f g.
  Definition tabled := {|
    slots := n;
    xs w i := read over k (cell (options w) i);
    pick z i := nth i (nth z picks []) 0%nat;
    price y := cell (nth y prices []);
    scale := entry scales; mass := cell masses; offset := cell offsets; rest := entry rests
  |}.
  Let E := tabled.

  Definition shifted w (V : nat -> nat -> R) (shift : nat -> R) :=
    below n (fun i => ignores over (shift i) /\
    below k (fun j => cell (options w) i j = V i j + shift i)).
  Definition in_box (x : nat -> R) := below k (fun j => inside over (x j)) /\
    match over with
    | OverSoftmax => sum_below k x = 1
    | OverSumZero | OverPairs => sum_below k x = 0
    | _ => True
    end.
  Definition charted w X shift :=
    domain P w /\ below n (fun i => in_box (X i)) /\
    shifted w (fun i j => unread over (X i j)) shift.

  Definition links X z := sum_below n (fun i => link (X i (pick E z i))).
  Definition differs_in i j z other :=
    forallb (fun m => pick E other m =? if m =? i then j else pick E z m) (seq 0 n).
  Definition slots_are_free :=
    forallb (fun z => forallb (fun i => (pick E z i <? k) &&
      forallb (fun j => existsb (differs_in i j z) (seq 0 (outputs P))) (seq 0 k))
    (seq 0 n)) (seq 0 (outputs P)).

  Hypotheses (Hk : (2 <= k)%nat) (Hfree : slots_are_free = true).
  Hypothesis Hlink : forall a b, inside over a -> inside over b -> a < b -> link a < link b.
  Hypothesis Honto : forall V, exists w shift, domain P w /\ shifted w V shift.
  Hypothesis Hcharted : forall w X shift, charted w X shift ->
    below (truths P) (fun y => loss P w y =
      sum_below n (fun i => weighted C (of_F E y i) (of_G E y i) (X i)) + rest E y) /\
    below (outputs P) (fun z => score P w z - score P w 0 = links X z - links X 0).
  Hypothesis Hcosts : below (truths P) (fun y => below (outputs P) (fun z =>
    cost P y z = sum_below n (fun i => price E y i (pick E z i)))).
  Hypothesis Hsigns : below n (fun i => 0 < scale E i /\
    below (truths P) (fun y => below k (fun j => 0 <= of_F E y i j /\ 0 <= of_G E y i j))).

  Lemma unread_read v : exists shift, ignores over shift /\
    forall j, (j < k)%nat -> v j = unread over (read over k v j) + shift.
  Proof.
    exists (v 0%nat - unread over (read over k v 0)). pose proof (exps_positive k Hk v).
    assert (Hlogit : forall u, ln (1 / (1 + exp (- u))) - ln (1 - 1 / (1 + exp (- u))) = u).
    { intros u. pose proof (exp_pos (- u)).
      replace (1 - _) with (1 / (1 + exp (- u)) * exp (- u)) by (field; lra).
      rewrite ln_mult, ln_exp by (easy || apply sigmoid_inside). ring. }
    destruct over; cbn [ignores unread read]; (split; [| intros j _]);
      rewrite ?Hlogit; try lra; try easy.
    unfold Rdiv. rewrite !ln_mult, !ln_exp by auto using exp_pos, Rinv_0_lt_compat. ring.
  Qed.

  Lemma has_chart w : domain P w -> exists shift, charted w (xs E w) shift.
  Proof.
    intros Hw. destruct (finite_choice 0 _ n (fun i _ => unread_read (cell (options w) i)))
      as [shift Hshift].
    exists shift. split; [easy |]. split; apply below_all; intros i Hi.
    - pose proof (read_in_range over k Hk (cell (options w) i)) as Hrange. split.
      + apply below_all. intros j. now apply range_inside.
      + cbn [E tabled xs]. destruct over; try easy; apply Hrange.
    - rewrite below_all. now apply Hshift.
  Qed.

  Lemma free_slot z i : (z < outputs P)%nat -> (i < n)%nat -> (pick E z i < k)%nat /\
    forall j, (j < k)%nat -> exists other, (other < outputs P)%nat /\
    forall m, (m < n)%nat -> pick E other m = if m =? i then j else pick E z m.
  Proof.
    assert (all : forall m b, forallb b (seq 0 m) = true -> forall a, (a < m)%nat -> b a = true).
    { intros m b H a Ha%in_range. now apply (forallb_forall b (seq 0 m)). }
    intros Hz Hi. destruct (andb_prop _ _ (all _ _ (all _ _ Hfree z Hz) i Hi)) as [Hpick H].
    split; [now apply Nat.ltb_lt |].
    intros j (other & Hother%in_range & Hdiffers)%(all _ _ H)%existsb_exists.
    exists other. split; [easy |]. now intros m Hm%(all _ _ Hdiffers)%Nat.eqb_eq.
  Qed.

  Theorem tabled_form : has_form P C E.
  Proof.
    split.
    - intros. now apply read_in_range.
    - intros X HX. destruct (Honto (fun i j => unread over (X i j))) as (w & shift & Hw & Hshifted).
      exists w. split; [easy |]. intros i j Hi.
      destruct (proj1 (below_all _ _) Hshifted i Hi) as [Hignores H]. rewrite below_all in H.
      now apply (read_unread over k Hk (X i) _ (shift i) (HX i Hi)).
    - intros z i Hz Hi. now apply free_slot.
    - intros w z i j (shift & [_ Hscores]%Hcharted)%has_chart [Hz Hfirst] Hi Hj.
      destruct (free_slot z i Hz Hi) as [Hpick (other & Hother & Hdiffers)%(fun H => H j Hj)].
      rewrite below_all in Hscores. apply Rnot_lt_le. intros Hlt%Hlink.
      2, 3: apply (range_inside over k Hk); [now apply read_in_range | easy].
      pose proof (Hscores z Hz). pose proof (Hscores other Hother).
      specialize (Hfirst other Hother).
      assert (links (xs E w) other =
        links (xs E w) z + link (xs E w i j) - link (xs E w i (pick E z i))); [| lra].
      unfold links. rewrite <- (sum_below_but n i (fun m => link (xs E w m j))) by easy.
      apply sum_below_ext. intros m ->%Hdiffers. now destruct (m =? i).
    - intros y z Hy. revert z. apply below_all. revert y Hy. now apply below_all.
    - intros w y (shift & [Hloss _]%Hcharted)%has_chart. revert y. now apply below_all.
    - intros i Hi. now apply (proj1 (below_all _ _) Hsigns).
    - intros y i j Hy Hi. revert j. apply below_all. revert y Hy. apply below_all.
      now apply (proj1 (below_all _ _) Hsigns).
  Qed.
End OneSize.

Ltac unfold_tables :=
  cbv -[Rplus Rminus Ropp Rmult Rinv Rdiv Rle Rlt IZR pow exp ln Rmax Rpower power maximum
        log_sum_exp softmax].
Ltac each := repeat lazymatch goal with |- _ /\ _ => split | |- True => exact I end.
Ltac by_probabilities qs :=
  apply (pool_is _ qs); cbn [map fold_right];
  [ repeat (apply (f_equal2 cons); [lra |]); reflexivity
  | repeat (apply Forall_cons; [lra |]); apply Forall_nil
  | lra ].
