(* The two moves of exchange: wherever a worse z is first, a swap or a small transfer gains. *)

From Coq Require Import Lia List Lra Psatz Reals.
Require Import Sums Meaning Verdicts Shape Contest Transfer Small.
Local Open Scope R_scope.

Definition open_range (inside : R -> Prop) := inside = any_real \/ inside = unit_interval.

Lemma room_inside inside c : open_range inside -> inside c ->
  for_small (fun s => forall u, c - 2 * s <= u <= c + 2 * s -> inside u).
Proof.
  intros [-> | ->] Hc; [now exists 1; split; [lra |] |]. unfold unit_interval in *.
  destruct (below_both c (1 - c)) as (r & ?); [lra .. |]. exists (r / 4). split; intros; lra.
Qed.

Section Moves.
  Variables (k : nat) (mass : R) (A B : nat -> R) (y z : nat).
  Variables (inside ties : R -> Prop) (f g : R -> R).
  Hypotheses (Hweights : weights k mass A B) (Hy : (y < k)%nat) (Hz : (z < k)%nat).
  Hypotheses (Hworse : B y < B z) (Hopen : open_range inside) (Hshape : shape inside ties f g).

  Let term j u := A j * f u + B j * g u.

  Lemma better_weight : A y = A z + (B z - B y).
  Proof. pose proof (Hweights y Hy). pose proof (Hweights z Hz). lra. Qed.

  Lemma swap_helps a b :
    inside a -> inside b -> a <= b -> term z a - term y a <= term z b - term y b.
  Proof.
    intros Ha Hb H%(never_rises _ _ _ _ Hshape a b Ha Hb). unfold term. rewrite better_weight.
    apply (Rmult_le_compat_l (B z - B y)) in H; lra.
  Qed.

  (* Some transfer gains the gap whenever x y = a and x z = b lie on either side of c. *)
  Definition gains_around c gap := forall a b, inside a -> inside b -> a <= c <= b ->
    exists s, inside (a + s) /\ inside (b - s) /\
      term y (a + s) + term z (b - s) + gap <= term y a + term z b.

  Lemma gains_near_tie c : inside c -> ties c ->
    exists gap, 0 < gap /\ forall d, c - gap <= d <= c + gap -> gains_around d gap.
  Proof.
    intros Hc (f' & g' & Df & Dg & Hfalls)%(falls_at_ties _ _ _ _ Hshape).
    set (rate := (B z - B y) * (g' - f')). assert (0 < rate) by (apply Rmult_lt_0_compat; lra).
    assert (Chords : forall j,
      for_small (nearly_linear (term j) c (A j * f' + B j * g') (rate / 8))).
    { intros j. apply small_chords; [now apply mixture_slope | lra]. }
    destruct (small_exists _ (small_both _ _ (room_inside _ c Hopen Hc)
      (small_both _ _ (Chords y) (Chords z)))) as (s & Hs & Room & Ly & Lz).
    replace (A z * f' + B z * g') with (A y * f' + B y * g' + rate) in Lz
      by (unfold rate; rewrite better_weight; ring).
    clearbody rate. assert (0 < rate * s) by now apply Rmult_lt_0_compat.
    destruct (below_both (s / 2) (rate * s / 4)) as (gap & ? & ? & ?); [lra .. |].
    exists gap. split; [easy |]. intros d Hd a b Ha Hb Hab.
    assert (Swap : forall u, c - s <= u <= c + s / 2 -> a <= u -> u + s / 2 <= b ->
      exists s, inside (a + s) /\ inside (b - s) /\
        term y (a + s) + term z (b - s) + gap <= term y a + term z b).
    { intros u Hu Hau Hub. exists (b - a).
      replace (a + (b - a)) with b by ring. replace (b - (b - a)) with a by ring.
      repeat split; auto.
      pose proof (swap_helps a u Ha ltac:(apply Room; lra) Hau).
      pose proof (swap_helps (u + s / 2) b ltac:(apply Room; lra) Hb Hub).
      specialize (Ly u (u + s / 2) ltac:(lra) ltac:(lra)).
      specialize (Lz (u + s / 2) u ltac:(lra) ltac:(lra)). lra. }
    destruct (Rle_dec a (c - s)); [apply (Swap (c - s)); lra |].
    destruct (Rle_dec (c + s) b); [apply (Swap (c + s / 2)); lra |].
    exists s. repeat split; [apply Room; lra .. |].
    specialize (Ly a (a + s) ltac:(lra) ltac:(lra)).
    specialize (Lz b (b - s) ltac:(lra) ltac:(lra)). lra.
  Qed.

  (* It is enough that, while the risk is bounded, [x y, x z] meets one compact set of ties. *)
  Theorem two_moves range : movable k y z inside range ->
    (forall level, exists lo hi, (forall c, lo <= c <= hi -> inside c /\ ties c) /\
       forall x, range x -> first k x z -> total k A B f g x <= level ->
       exists c, lo <= c <= hi /\ x y <= c <= x z) ->
    exists gap, 0 < gap /\ gains k range (total k A B f g) z gap.
  Proof.
    intros Hrange Hmeets. apply gains_below_levels. intros level.
    destruct (Hmeets level) as (lo & hi & Hties & Hbetween).
    destruct (uniformly gains_around lo hi) as (gap & Hgap & Hgains).
    - intros c r smaller ? H a b Ha Hb (s & ? & ? & ?)%(H a b Ha Hb).
      exists s. repeat split; auto. lra.
    - intros c []%Hties. now apply gains_near_tie.
    - exists gap. split; [easy |]. intros x Hx Hfirst Hlevel.
      destruct (Hbetween x) as (c & Hc & ?), (Hrange x Hx) as [Hinside Hmoved]; auto.
      destruct (Hgains c Hc (x y) (x z)) as (s & ? & ? & ?); auto.
      exists (transfer y z x s). split; [auto |].
      change (total k A B f g) with (fun x => sum_below k (fun j => term j (x j))). cbn beta.
      rewrite sum_transfer; auto; [| intros ->]; lra.
  Qed.

  Lemma bounded_terms level : exists top, forall x, each_inside k inside x ->
    total k A B f g x <= level -> f (x y) < top /\ g (x z) < top.
  Proof.
    destruct (bounded_below _ _ _ _ Hshape) as (m & Hm).
    set (spare := level - sum_below k (fun _ => mass * m)).
    exists (m + spare / (B z - B y) + 1). intros x Hx Hlevel.
    assert (Above : forall j, (j < k)%nat ->
      0 <= A j * (f (x j) - m) /\ 0 <= B j * (g (x j) - m) /\ (A j + B j) * m = mass * m).
    { intros j Hj. destruct (Hweights j Hj) as (? & ? & ->), (Hm _ (Hx j Hj)).
      repeat split; apply Rmult_le_pos; lra. }
    assert (Each : forall j, (j < k)%nat -> term j (x j) - mass * m <= spare).
    { intros j Hj%in_range.
      eapply Rle_trans; [apply (sum_member (fun j => term j (x j) - mass * m) (seq 0 k)) |]; auto.
      - intros i Hi%in_range%Above. unfold term. lra.
      - rewrite sum_minus. now apply Rplus_le_compat_r. }
    assert (Divide : forall w u, B z - B y <= w -> m <= u -> w * (u - m) <= spare ->
      u < m + spare / (B z - B y) + 1).
    { intros w u Hw Hu Hspare.
      assert (E : spare = spare / (B z - B y) * (B z - B y)) by (field; lra).
      clear - Hworse Hw Hu Hspare E. nra. }
    pose proof better_weight. pose proof (Hweights y Hy). pose proof (Hweights z Hz).
    pose proof (Each y Hy). pose proof (Each z Hz).
    pose proof (Above y Hy). pose proof (Above z Hz).
    unfold term in *. split; [apply (Divide (A y)) | apply (Divide (B z))]; try apply Hm; auto; lra.
  Qed.
End Moves.

Theorem simplex_gains k mass A B y z ties f g :
  weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
  shape unit_interval ties f g -> (forall c, / INR k <= c <= / 2 -> ties c) ->
  exists gap, 0 < gap /\ gains k (simplex k) (total k A B f g) z gap.
Proof.
  intros Hweights Hy Hz Hworse Hshape Hties. assert (Hne : y <> z) by (intros ->; lra).
  assert (Hk : 2 <= INR k) by (apply (le_INR 2); lia).
  assert (Hshare : 0 < / INR k) by (apply Rinv_0_lt_compat; lra).
  assert (E : INR k * / INR k = 1) by (field; lra).
  apply (two_moves k mass A B y z unit_interval ties); auto using simplex_movable; [now right |].
  exists (/ INR k), (/ 2). split; [split; [split; lra | auto] |]. intros x Hx Hfirst _.
  pose proof (simplex_two k x y z Hx Hy Hz Hne). pose proof (Hfirst y Hy).
  apply first_above_mean in Hfirst. rewrite (proj2 Hx) in Hfirst.
  assert (/ INR k <= x z /\ / INR k <= / 2) by (clear - Hk E Hfirst; split; nra).
  destruct (Rle_dec (x z) (/ 2)); [exists (x z) | exists (/ 2)]; lra.
Qed.

Theorem sum_zero_gains k mass A B y z ties f g :
  weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
  shape any_real ties f g -> (forall c, 0 <= c -> ties c) -> grows_at_top any_real g ->
  exists gap, 0 < gap /\ gains k (sum_zero k) (total k A B f g) z gap.
Proof.
  intros Hweights Hy Hz Hworse Hshape Hties Hgrows. assert (Hne : y <> z) by (intros ->; lra).
  apply (two_moves k mass A B y z any_real ties); auto using sum_zero_movable; [now left |].
  intros level.
  destruct (bounded_terms k mass A B y z any_real ties f g) with level as (top & H); auto.
  destruct (Hgrows top) as (hi & _ & Hhi). exists 0, hi. split; [now split; [| apply Hties] |].
  intros x Hx Hfirst [_ Hg]%H; [| easy]. exists (x z). specialize (Hhi (x z) I).
  pose proof (first_nonneg k x z Hz Hx Hfirst). pose proof (Hfirst y Hy). lra.
Qed.

Theorem free_gains k mass A B y z inside ties f g :
  weights k mass A B -> (y < k)%nat -> (z < k)%nat -> B y < B z ->
  inside = any_real \/ inside = unit_interval ->
  shape inside ties f g -> (forall c, inside c -> ties c) ->
  grows_at_top inside g -> grows_at_bottom inside f ->
  exists gap, 0 < gap /\ gains k (each_inside k inside) (total k A B f g) z gap.
Proof.
  intros Hweights Hy Hz Hworse Hopen Hshape Hties Htop Hbottom.
  apply (two_moves k mass A B y z inside ties); auto using free_movable.
  intros level.
  destruct (bounded_terms k mass A B y z inside ties f g) with level as (top & H); auto.
  destruct (Hbottom top) as (lo & ? & Hlo), (Htop top) as (hi & ? & Hhi). exists lo, hi. split.
  - intros c Hc. enough (inside c) by auto.
    destruct Hopen; subst; [easy | unfold unit_interval in *; lra].
  - intros x Hx Hfirst []%H; [| easy]. exists (x z).
    specialize (Hlo _ (Hx y Hy)). specialize (Hhi _ (Hx z Hz)). pose proof (Hfirst y Hy). lra.
Qed.
