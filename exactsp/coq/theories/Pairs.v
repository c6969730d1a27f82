(* The two moves for a risk that sums over pairs. *)

From Coq Require Import Arith Classical List Lra Psatz Reals.
Require Import Sums Meaning Verdicts Shape Contest Transfer Small.
Local Open Scope R_scope.

Lemma pair_never_rises f a b : pair_shape f -> a <= b -> f b <= f a.
Proof.
  intros [_ Hslopes] [Hab | ->]; [| lra].
  (* The mean value theorem wants the slope as a function: it is the supremum of one number. *)
  assert (Slope : forall x, {f' | derivable_pt_lim f x f' /\ f' <= 0}).
  { intros x. destruct (completeness (derivable_pt_lim f x)) as (top & Hupper & Hleast).
    1, 2: destruct (Hslopes x) as (f' & D & _); exists f'; auto.
    - intros other ->%(uniqueness_limite _ _ _ _ D). lra.
    - exists top. destruct (Hslopes x) as (f' & D & ? & _). replace top with f'; [easy |].
      apply Rle_antisym; [auto |].
      apply Hleast. intros other ->%(uniqueness_limite _ _ _ _ D). lra. }
  destruct (MVT_cor2 f (fun x => proj1_sig (Slope x)) a b Hab) as (c & E & _).
  - intros c _. apply (proj2_sig (Slope c)).
  - destruct (Slope c) as (f' & D & Hsign). cbn in E. clear - Hab Hsign E. nra.
Qed.

(* Far enough out, a rising function is above the level or has almost stopped rising. *)
Lemma levels_off (F : R -> R) level error : (forall u v, u <= v -> F u <= F v) -> 0 < error ->
  exists far, forall u v, far <= u -> F u <= level -> F v <= F u + error.
Proof.
  intros Hrises Herror. apply NNPP. intros Hnone.
  assert (More : forall far, exists u v, F far <= F u <= level /\ F u + error < F v).
  { intros far. apply NNPP. intros H. apply Hnone. exists far. intros u v Hu%Hrises ?.
    apply Rnot_lt_le. intros ?. apply H. now exists u, v. }
  destruct (completeness (fun t => exists u, t = F u)) as (top & Hupper & Hleast).
  - exists level. intros t [far ->]. destruct (More far) as (u & v & ?). lra.
  - now exists (F 0), 0.
  - enough (top <= top - error) by lra. apply Hleast. intros t [far ->].
    destruct (More far) as (u & v & ?). assert (F v <= top) by (apply Hupper; eauto). lra.
Qed.

Lemma mirrored_slope f a b c f' g' : derivable_pt_lim f c f' -> derivable_pt_lim f (- c) g' ->
  derivable_pt_lim (fun u => a * f u + b * f (- u)) c (a * f' + b * (g' * - (1))).
Proof.
  intros Df Dg. apply mixture_slope, (derivable_pt_lim_comp Ropp); auto.
  apply (derivable_pt_lim_opp id), derivable_pt_lim_id.
Qed.

Section Pairs.
  Variables (k : nat) (A : nat -> R) (y z : nat) (f : R -> R).
  Hypotheses (HA : forall j, (j < k)%nat -> 0 <= A j) (Hy : (y < k)%nat) (Hz : (z < k)%nat).
  Hypotheses (Hworse : A z < A y) (Hshape : pair_shape f).

  Let Hne : y <> z.
  Proof. intros E. rewrite E in Hworse. lra. Qed.

  Lemma weighted_fall w u v : 0 <= w -> u <= v -> w * f v <= w * f u.
  Proof. intros. now apply Rmult_le_compat_l, pair_never_rises. Qed.

  (* The terms between y and z, at the difference x z - x y. *)
  Definition between u := A z * f u + A y * f (- u).
  (* The terms that i shares with y and z, at the differences a = x y - x i and b = x z - x i. *)
  Definition shared i a b := A y * f a + A z * f b + A i * (f (- a) + f (- b)).
  Definition change x s i :=
    shared i (x y - x i + s) (x z - x i - s) - shared i (x y - x i) (x z - x i).

  Lemma pair_total_apart x : pair_total k A f x =
    between (x z - x y) + sum (fun i => shared i (x y - x i) (x z - x i)) (others k y z) +
    sum (fun j => A j * sum (fun i => if i =? j then 0 else f (x j - x i)) (others k y z))
      (others k y z).
  Proof.
    unfold pair_total, between. rewrite !(sum_apart k y z), !Nat.eqb_refl by auto.
    rewrite (proj2 (Nat.eqb_neq y z)), (proj2 (Nat.eqb_neq z y)) by auto.
    replace (- (x z - x y)) with (x y - x z) by ring.
    enough (E : forall l, incl l (others k y z) ->
      A y * sum (fun i => if i =? y then 0 else f (x y - x i)) l +
      A z * sum (fun i => if i =? z then 0 else f (x z - x i)) l +
      sum (fun j => A j * sum_below k (fun i => if i =? j then 0 else f (x j - x i))) l =
      sum (fun i => shared i (x y - x i) (x z - x i)) l +
      sum (fun j => A j * sum (fun i => if i =? j then 0 else f (x j - x i)) (others k y z)) l).
    { specialize (E _ (incl_refl _)). lra. }
    intros l Hl. rewrite !(Rmult_comm _ (sum _ l)), <- !sum_scale, <- !sum_plus.
    apply sum_ext. intros j (_ & ? & ?)%Hl%in_others. rewrite (sum_apart k y z) by auto.
    rewrite (proj2 (Nat.eqb_neq y j)), (proj2 (Nat.eqb_neq z j)), (proj2 (Nat.eqb_neq j y)),
      (proj2 (Nat.eqb_neq j z)) by auto.
    unfold shared. replace (- (x y - x j)) with (x j - x y) by ring.
    replace (- (x z - x j)) with (x j - x z) by ring. ring.
  Qed.

  Lemma pair_transfer x s : pair_total k A f (transfer y z x s) =
    pair_total k A f x + between (x z - x y - 2 * s) - between (x z - x y) +
    sum (change x s) (others k y z).
  Proof.
    rewrite !pair_total_apart, transfer_to, (transfer_from y z) by auto.
    unfold change. rewrite sum_minus.
    replace (x z - s - (x y + s)) with (x z - x y - 2 * s) by ring.
    etransitivity; [apply (f_equal2 Rplus); [apply f_equal |]; apply sum_ext; intros j Hj |].
    - rewrite (transfer_other k) by easy.
      instantiate (1 := fun i => shared i (x y - x i + s) (x z - x i - s)). cbn beta. f_equal; ring.
    - rewrite (sum_ext _ (fun i => if i =? j then 0 else f (x j - x i))); [reflexivity |].
      intros i Hi. now rewrite !(transfer_other k).
    - lra.
  Qed.

  Lemma swap_shared x i : (i < k)%nat -> x y <= x z -> change x (x z - x y) i <= 0.
  Proof.
    intros Hi Hxy. unfold change, shared.
    replace (x y - x i + (x z - x y)) with (x z - x i) by ring.
    replace (x z - x i - (x z - x y)) with (x y - x i) by ring.
    pose proof (weighted_fall (A y - A z) (x y - x i) (x z - x i)). lra.
  Qed.

  Lemma terms_bounded level : exists spare, forall x i, pair_total k A f x <= level ->
    In i (others k y z) -> A i * f (- (x y - x i)) <= spare i.
  Proof.
    destruct (pair_floor f Hshape) as (m & Hm).
    exists (fun i => A i * m + (level - pair_total k A (fun _ => m) (fun _ => 0))).
    intros x i Hlevel (Hi & Hiy & _)%in_others.
    set (above j i := (if i =? j then 0 else f (x j - x i)) - (if i =? j then 0 else m)).
    assert (Above : forall j i, 0 <= above j i).
    { intros j l. unfold above. specialize (Hm (x j - x l)). destruct (l =? j); lra. }
    assert (Row : A i * above i y <= A i * sum_below k (above i)).
    { apply Rmult_le_compat_l, (sum_member (above i)); rewrite ?in_range; auto. }
    assert (All :
      A i * sum_below k (above i) <= sum_below k (fun j => A j * sum_below k (above j))).
    { apply (sum_member (fun j => A j * sum_below k (above j))); [| now apply in_range].
      intros j Hj%in_range%HA. now apply Rmult_le_pos, sum_nonneg. }
    replace (sum_below k (fun j => A j * _)) with
      (pair_total k A f x - pair_total k A (fun _ => m) (fun _ => 0)) in All.
    - unfold above at 1 in Row. rewrite (proj2 (Nat.eqb_neq y i)) in Row by auto.
      replace (- (x y - x i)) with (x i - x y) by ring. lra.
    - unfold pair_total. rewrite !(sum_below_sum k (fun j => A j * _)), <- sum_minus.
      apply sum_ext. intros j _. unfold above. rewrite !sum_below_sum, sum_minus. ring.
  Qed.

  (* Where x z - x i is near c, every small step changes the shared terms by a small part of it. *)
  Lemma change_near i c error : 0 < error -> for_small (fun s => forall x,
    c - s <= x z - x i <= c + s -> x z - s <= x y <= x z -> change x s i <= error * s).
  Proof.
    intros Herror.
    destruct (pair_slopes f Hshape c) as (f' & Df & _).
    destruct (pair_slopes f Hshape (- c)) as (g' & Dg & _).
    destruct (small_chords _ _ _ (error / 2) (mirrored_slope f (A z) (A i) c f' g' Df Dg))
      as (r & Hr & Chords); [lra |].
    exists r. split; [easy |]. intros s Hs x Hc Hxy. unfold change, shared.
    pose proof (Chords s Hs (x y - x i) (x y - x i + s) ltac:(lra) ltac:(lra)).
    pose proof (Chords s Hs (x z - x i) (x z - x i - s) ltac:(lra) ltac:(lra)).
    pose proof (weighted_fall (A y - A z) (x y - x i) (x y - x i + s)). cbn beta in *. lra.
  Qed.

  (* Where x i is far below, they hardly change, since the risk is bounded. *)
  Lemma change_far level i top error : In i (others k y z) -> 0 < error ->
    exists far, forall x s, pair_total k A f x <= level -> 0 <= s <= top -> x y <= x z ->
    far <= x y - x i -> change x s i <= error.
  Proof.
    intros Hi Herror. pose proof (HA i (proj1 (in_others _ _ _ _ Hi))) as HAi.
    pose proof (HA z Hz) as HAz.
    destruct (pair_floor f Hshape) as (m & Hm), (terms_bounded level) as (spare & Hspare).
    destruct (levels_off (fun u => - (A z * f u)) (- (A z * m)) (error / 2)) as (a & Ha);
      [intros; now apply Ropp_le_contravar, weighted_fall | lra |].
    destruct (levels_off (fun u => A i * f (- u)) (spare i) (error / 2)) as (b & Hb);
      [intros; apply weighted_fall; lra | lra |].
    exists (Rmax (a + top) b). intros x s Hlevel Hs Hxy Hfar.
    pose proof (Rmax_l (a + top) b). pose proof (Rmax_r (a + top) b).
    pose proof (Rmult_le_compat_l _ _ _ HAz (Hm (x z - x i - s))).
    specialize (Ha (x z - x i - s) (x z - x i) ltac:(lra) ltac:(lra)).
    specialize (Hb (x y - x i) (x y - x i + s) ltac:(lra) (Hspare x i Hlevel Hi)).
    pose proof (weighted_fall (A y) (x y - x i) (x y - x i + s) ltac:(lra) ltac:(lra)).
    pose proof (weighted_fall (A i) (- (x z - x i)) (- (x z - x i - s)) HAi ltac:(lra)).
    unfold change, shared. lra.
  Qed.

  (* If x y is within r of x z, a step from r to top hardly changes the terms of l. *)
  Definition has_step level l error top r x :=
    first k x z -> pair_total k A f x <= level -> x z - r <= x y ->
    exists s, r <= s <= top /\ sum (change x s) l <= error * s.

  Lemma has_step_smaller level l error top r smaller x :
    smaller <= r -> has_step level l error top r x -> has_step level l error top smaller x.
  Proof. intros ? H ? ? ?. destruct H as (s & ?); auto; [| exists s]; lra. Qed.

  (* No one step serves every x. So each x i in turn bounds the step, and the rest choose it. *)
  Lemma steps_exist level l : incl l (others k y z) -> forall error top, 0 < error -> 0 < top ->
    exists r, 0 < r /\ forall x, has_step level l error top r x.
  Proof.
    induction l as [| i l IH]; intros Hl error top Herror Htop.
    { exists top. split; [easy |]. exists top. cbn. pose proof (Rmult_lt_0_compat error top). lra. }
    apply incl_cons_inv in Hl as [Hi Hl]. specialize (IH Hl (error / 2)).
    destruct (IH top) as (a & Ha & Rest); [lra .. |].
    destruct (change_far level i top (error / 2 * a) Hi) as (far & Far);
      [apply Rmult_lt_0_compat; lra |].
    destruct (uniformly (fun c r => forall x, x z - x i = c ->
      has_step level (i :: l) error top r x) 0 (far + a)) as (b & Hb & Near).
    - intros c r smaller [_ Hle] H x Hx%H. now apply has_step_smaller with r.
    - intros c _. destruct (change_near i c (error / 2)) as (bound & ? & Near); [lra |].
      destruct (below_both bound top) as (both & ?); auto.
      destruct (IH both) as (r & Hr & Hstep); [lra .. |].
      exists r. split; [easy |]. intros d Hd x <- Hfirst Hlevel Hclose.
      destruct (Hstep x) as (s & ? & ?); auto. exists s. rewrite sum_cons.
      pose proof (Hfirst y Hy). specialize (Near s ltac:(lra) x ltac:(lra) ltac:(lra)). lra.
    - destruct (below_both a b) as (r & ? & ? & ?); auto. exists r. split; [easy |].
      intros x Hfirst. pose proof (Hfirst i (proj1 (in_others _ _ _ _ Hi))).
      destruct (Rle_dec (x z - x i) (far + a)).
      + apply has_step_smaller with b; auto. apply (Near (x z - x i)); lra.
      + intros Hlevel Hclose. destruct (Rest x) as (s & [Hs ?] & ?); auto; [lra |].
        exists s. rewrite sum_cons.
        specialize (Far x s Hlevel ltac:(lra) (Hfirst y Hy) ltac:(lra)).
        pose proof (Rmult_le_compat_l error a s ltac:(lra) Hs). lra.
  Qed.

  Lemma between_rises :
    exists rate, 0 < rate /\ for_small (nearly_linear between 0 rate (rate / 2)).
  Proof.
    destruct (pair_slopes f Hshape 0) as (f' & D & _ & Hfalls). specialize (Hfalls eq_refl).
    assert (Hrate : 0 < A z * f' + A y * (f' * - (1))) by (clear - Hworse Hfalls; nra).
    eexists. split; [exact Hrate |]. apply small_chords; [| lra].
    apply mirrored_slope; now rewrite ?Ropp_0.
  Qed.

  Theorem pair_moves range : movable k y z any_real range ->
    exists gap, 0 < gap /\ gains k range (pair_total k A f) z gap.
  Proof.
    intros Hrange. apply gains_below_levels. intros level.
    destruct between_rises as (rate & Hrate & top & Htop & Chords).
    destruct (steps_exist level _ (incl_refl _) (rate / 2) top) as (a & Ha & Steps); [lra .. |].
    destruct (below_both a top) as (r & Hr & ? & ?); auto.
    exists (rate * r). split; [now apply Rmult_lt_0_compat |]. intros x Hx Hfirst Hlevel.
    pose proof (Hfirst y Hy) as Hxy.
    enough (Hs : exists s, pair_total k A f (transfer y z x s) + rate * r <= pair_total k A f x).
    { destruct Hs as [s ?]. exists (transfer y z x s). split; [now apply (Hrange x Hx) | easy]. }
    destruct (Rle_dec (x z - r) (x y)).
    - destruct (Steps x) as (s & ? & ?); auto; [lra |]. exists s. rewrite pair_transfer.
      specialize (Chords s ltac:(lra) (x z - x y) (x z - x y - 2 * s) ltac:(lra) ltac:(lra)).
      pose proof (Rmult_le_compat_l rate r s ltac:(lra) ltac:(lra)). lra.
    - exists (x z - x y). rewrite pair_transfer.
      assert (Hshared :
        sum (change x (x z - x y)) (others k y z) <= sum (fun _ => 0) (others k y z)).
      { apply sum_le. intros i [Hi _]%in_others. now apply swap_shared. }
      rewrite sum_const in Hshared.
      specialize (Chords r ltac:(lra) r (- r) ltac:(lra) ltac:(lra)).
      replace (x z - x y - 2 * (x z - x y)) with (- (x z - x y)) by ring.
      pose proof (weighted_fall (A y - A z) r (x z - x y) ltac:(lra) ltac:(lra)).
      pose proof (weighted_fall (A y - A z) (- (x z - x y)) (- r) ltac:(lra) ltac:(lra)).
      pose proof (Rmult_lt_0_compat _ _ Hrate Hr).
      unfold between in *. rewrite Ropp_involutive in *. lra.
  Qed.
End Pairs.

Theorem pairs_gain k A y z range f :
  (forall j, (j < k)%nat -> 0 <= A j) -> (y < k)%nat -> (z < k)%nat -> A z < A y ->
  range = each_inside k any_real \/ range = sum_zero k -> pair_shape f ->
  exists gap, 0 < gap /\ gains k range (pair_total k A f) z gap.
Proof.
  intros HA Hy Hz Hworse Hrange Hshape. apply (pair_moves k A y z); auto.
  destruct Hrange as [-> | ->]; [apply free_movable | apply sum_zero_movable; auto].
  intros ->. lra.
Qed.
