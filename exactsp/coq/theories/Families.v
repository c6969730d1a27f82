(* A loss that is one formula for every size has the form of exchange. *)

From Coq Require Import Arith Bool Lia List Lra Reals.
Require Import Sums Meaning Verdicts Contest Exchange Arrangements.
Local Open Scope R_scope.

Definition zero_one (y z : nat) := if y =? z then 0 else 1.

Lemma no_terms n : sum_below n (fun _ => 0) = 0.
Proof. rewrite sum_below_const. ring. Qed.

Lemma no_rivals n y : sum_below n (fun j => if j =? y then 0 else 0) = 0.
Proof.
  rewrite (sum_below_ext _ _ (fun _ => 0)); [apply no_terms |]. intros j _. now destruct (j =? y).
Qed.

(** * Sets of labels, as the numbers below 2 ^ k *)

Definition bit y i := if Nat.testbit y i then 1%nat else 0%nat.

Lemma bit_below y i : (bit y i < 2)%nat.
Proof. unfold bit. destruct (Nat.testbit y i); lia. Qed.

Lemma has_bits k : forall bits, (forall i, bits i < 2)%nat ->
  exists y, (y < 2 ^ k)%nat /\ forall i, (i < k)%nat -> bit y i = bits i.
Proof.
  induction k; intros bits H; [exists 0%nat; split; cbn; lia |].
  destruct (IHk (fun i => bits (S i))) as (y & Hy & Hbits); [easy |]. specialize (H 0%nat).
  exists (2 * y + Nat.b2n (bits 0 =? 1))%nat. split.
  - destruct (bits 0%nat =? 1); cbn; lia.
  - intros [| i] Hi; unfold bit.
    + rewrite Nat.testbit_0_r. destruct (Nat.eqb_spec (bits 0%nat) 1); lia.
    + rewrite Nat.testbit_succ_r. apply Hbits. lia.
Qed.

Section Family.
  Variables (over : arrangement) (n : nat) (stretch : R -> R).
  Hypotheses (Hn : (2 <= n)%nat) (Hstretch : 0 < stretch 1 /\ forall u, stretch u = stretch 1 * u).

  Definition numbers over (w : nat -> R) := read over n (fun j => stretch (w j)).

  (** * One contest *)

  Definition written (gold rival : R -> R) (each : R -> R -> R) (costs : nat -> R) w y :=
    let t j :=
      match over with OverPairs => stretch (w y) - stretch (w j) | _ => numbers over w j end in
    gold (t y) + sum_below n (fun j => if j =? y then 0 else rival (t j))
    + sum_below n (fun j => each (t j) (costs j)).
  Definition noisy (flip share : R) (formula : (nat -> R) -> nat -> R) w y :=
    sum_below n (fun seen => (if seen =? y then 1 - flip else share) * formula w seen).

  Definition matches formula outcomes (costs : nat -> nat -> R) f g rest :=
    forall w y, (y < outcomes)%nat -> formula w y =
      weighted (contest_of over n f g) (fun j => 1 - costs y j) (costs y) (numbers over w) + rest.

  Lemma numbers_inside w j : (j < n)%nat -> inside over (numbers over w j).
  Proof. apply range_inside, read_in_range; easy. Qed.

  Lemma zero_one_weighted f g w y : over <> OverPairs ->
    weighted (contest_of over n f g) (fun j => 1 - zero_one y j) (zero_one y) (numbers over w) =
    sum_below n (fun j => if j =? y then f (numbers over w j) else g (numbers over w j)).
  Proof.
    intros Hover. apply sum_below_ext. intros j _. unfold zero_one. rewrite Nat.eqb_sym.
    destruct (j =? y), over; cbn [contest_of F G]; try ring; easy.
  Qed.

  Lemma gold_and_rivals formula gold rival each f g : over <> OverPairs ->
    (forall w y, formula w y = written gold rival each (zero_one y) w y) ->
    (forall t, inside over t -> f t = gold t + each t 0) ->
    (forall t, inside over t -> g t = rival t + each t 1) ->
    matches formula n zero_one f g 0.
  Proof.
    intros Hover H Hf Hg w y Hy. rewrite H, zero_one_weighted, Rplus_0_r by easy.
    transitivity (sum_below n (fun j => (if y =? j then gold (numbers over w j) else 0)
      + (if j =? y then 0 else rival (numbers over w j)) + each (numbers over w j) (zero_one y j))).
    - rewrite sum_below_sum, !sum_plus, <- !sum_below_sum, sum_below_select by easy.
      unfold written. now destruct over.
    - apply sum_below_ext. intros j Hj%(numbers_inside w). unfold zero_one.
      rewrite Hf, Hg, Nat.eqb_sym by easy. destruct (j =? y); ring.
  Qed.

  Lemma with_noise flip share formula f0 g0 f g : over <> OverPairs ->
    share = flip / (INR n - 1) ->
    matches formula n zero_one f0 g0 0 ->
    (forall t, inside over t -> f t = f0 t + flip * (g0 t - f0 t)) ->
    (forall t, inside over t -> g t = g0 t + share * (f0 t - g0 t)) ->
    matches (noisy flip share formula) n zero_one f g 0.
  Proof.
    intros Hover Hshare H Hf Hg w y Hy. assert (1 < INR n) by now apply lt_1_INR.
    set (h j := f0 (numbers over w j) - g0 (numbers over w j)).
    set (base := sum_below n (fun j => g0 (numbers over w j))).
    unfold noisy.
    rewrite (sum_below_ext _ _ (fun s =>
      if s =? y then (1 - flip) * (base + h s) else h s * share + 1 * (base * share))).
    2: { intros s Hs. rewrite H, zero_one_weighted, sum_below_but by easy. fold base. unfold h.
         destruct (s =? y); ring. }
    rewrite zero_one_weighted, !sum_below_but, Hf, Hg by auto using numbers_inside.
    rewrite (sum_below_ext _ (fun j => g (numbers over w j))
      (fun j => h j * share + g0 (numbers over w j) * 1))
      by (intros; rewrite Hg by (now apply numbers_inside); unfold h; ring).
    rewrite !sum_below_linear, sum_below_const. fold base. rewrite Hshare. unfold h. field. lra.
  Qed.

  Lemma any_costs formula outcomes costs each f g : over <> OverPairs ->
    (forall y z, 0 <= costs y z <= 1) ->
    (forall w y, formula w y = written (fun _ => 0) (fun _ => 0) each (costs y) w y) ->
    (forall t c, inside over t -> 0 <= c <= 1 -> each t c = (1 - c) * f t + c * g t) ->
    matches formula outcomes costs f g 0.
  Proof.
    intros Hover Hcosts H Heach w y _. rewrite H. unfold written. cbv zeta.
    rewrite no_rivals, !Rplus_0_r, Rplus_0_l. apply sum_below_ext. intros j Hj%(numbers_inside w).
    specialize (Heach _ _ Hj (Hcosts y j)). now destruct over.
  Qed.

  Lemma by_pairs formula rest rival f g : over = OverPairs ->
    (forall w y, formula w y = written (fun _ => rest) rival (fun _ _ => 0) (zero_one y) w y) ->
    (forall t, f t = rival t) -> matches formula n zero_one f g rest.
  Proof.
    intros Hover H Hf w y Hy. rewrite H. unfold written, weighted. rewrite Hover.
    cbn [contest_of size F G numbers read]. rewrite no_terms, Rplus_0_r, Rplus_comm. f_equal.
    rewrite <- (sum_below_select n (fun _ => sum_below n _) y Hy). apply sum_below_ext. intros j _.
    unfold zero_one. destruct (Nat.eqb_spec y j) as [<- |]; [| ring].
    rewrite Rminus_0_r, Rmult_1_l, Rmult_0_l, Rplus_0_r. apply sum_below_ext. intros i _.
    destruct (i =? y); [easy |]. rewrite Hf. f_equal. ring.
  Qed.

  (** * The whole problem *)

  Lemma numbers_rise w i j : w i <= w j -> numbers over w i <= numbers over w j.
  Proof.
    destruct Hstretch as [Hscale H]. intros Hle. apply read_rises; [easy |].
    rewrite (H (w i)), (H (w j)). apply Rmult_le_compat_l; lra.
  Qed.

  Lemma numbers_onto X w : range_of over n X ->
    (forall j, (j < n)%nat -> w j = unread over (X j) / stretch 1) ->
    forall j, (j < n)%nat -> numbers over w j = X j.
  Proof.
    destruct Hstretch as [Hscale H]. intros HX Hw.
    apply (read_unread over n Hn X _ 0); [easy | now destruct over |].
    intros j Hj. rewrite H, Hw by easy. field. lra.
  Qed.

  Definition plain slots xs pick price rest := {|
    slots := slots; xs := xs; pick := pick; price := price; rest _ := rest;
    scale _ := 1; mass _ _ := 1; offset _ _ := 0
  |}.

  Lemma plain_weighted C slots xs pick price rest y i X (E := plain slots xs pick price rest) :
    weighted C (of_F E y i) (of_G E y i) X = weighted C (fun j => 1 - price y i j) (price y i) X.
  Proof. apply sum_below_ext. intros j _. unfold of_F, of_G. cbn. ring. Qed.

  Definition classes formula outcomes costs := {|
    truths := outcomes; outputs := n; domain _ := True;
    loss := formula; score w z := w z; cost := costs
  |}.

  Theorem classes_form formula outcomes costs f g rest :
    (forall y z, 0 <= costs y z <= 1) -> matches formula outcomes costs f g rest ->
    has_form (classes formula outcomes costs) (contest_of over n f g)
      (plain 1 (fun w _ => numbers over w) (fun z _ => z) (fun y _ => costs y) rest).
  Proof.
    intros Hcosts H. split.
    - intros. now apply read_in_range.
    - intros X HX. exists (fun j => unread over (X 0%nat j) / stretch 1). split; [easy |].
      intros i j ->%Nat.lt_1_r. apply numbers_onto; [apply HX, Nat.lt_0_1 | easy].
    - easy.
    - intros w z i j _ [_ Hfirst] _ Hj. now apply numbers_rise, Hfirst.
    - intros. cbn. ring.
    - intros w y _ Hy. cbn [slots plain sum_below seq map fold_right]. fold plain.
      rewrite Rplus_0_r. erewrite plain_weighted. now apply H.
    - intros. apply Rlt_0_1.
    - intros y i j _ _ _. specialize (Hcosts y j). unfold of_F, of_G. cbn. lra.
  Qed.

  Definition labels k (formula : (nat -> R) -> nat -> R) := {|
    truths := 2 ^ k; outputs := 2 ^ k; domain _ := True;
    loss w y := sum_below k (fun i => formula (fun j => w (2 * i + j)%nat) (bit y i));
    score w z := sum_below k (fun i => w (2 * i + bit z i)%nat);
    cost y z := sum_below k (fun i => zero_one (bit y i) (bit z i))
  |}.

  Theorem labels_form k formula f g rest : n = 2%nat -> matches formula n zero_one f g rest ->
    has_form (labels k formula) (contest_of over n f g)
      (plain k (fun w i => numbers over (fun j => w (2 * i + j)%nat)) bit
        (fun y i => zero_one (bit y i)) (INR k * rest)).
  Proof.
    intros Htwo H. assert (Hbit : forall y i, (bit y i < n)%nat) by (rewrite Htwo; apply bit_below).
    split.
    - intros. now apply read_in_range.
    - intros X HX. exists (fun m => unread over (X (m / 2) (m mod 2))%nat / stretch 1).
      split; [easy |]. intros i j Hi. apply numbers_onto; [now apply HX |].
      clear j. intros j Hj.
      now rewrite <- (Nat.div_unique _ 2 i j), <- (Nat.mod_unique _ 2 i j) by lia.
    - intros. apply Hbit.
    - intros w z i j _ [_ Hfirst] Hi Hj. apply numbers_rise.
      cbn [plain pick slots contest_of size] in *.
      destruct (has_bits k (fun m => if m =? i then j else bit z m))
        as (other & Hother%Hfirst & Hbits).
      { intros m. destruct (m =? i); [lia | apply bit_below]. }
      cbn [labels score] in Hother. rewrite (sum_below_ext _ _ (fun m =>
        if m =? i then w (2 * m + j)%nat else w (2 * m + bit z m)%nat)), sum_below_but in Hother;
        [lra | easy |].
      intros m ->%Hbits. now destruct (m =? i).
    - easy.
    - intros w y _ _. cbn [labels loss plain slots Exchange.rest]. fold plain.
      rewrite <- sum_below_const, !sum_below_sum, <- sum_plus. apply sum_ext. intros i _.
      erewrite plain_weighted. now apply H.
    - intros. apply Rlt_0_1.
    - intros y i j _ _ _. unfold of_F, of_G. cbn. unfold zero_one. destruct (_ =? _); lra.
  Qed.
End Family.

Lemma zero_one_range y z : 0 <= zero_one y z <= 1.
Proof. unfold zero_one. destruct (y =? z); lra. Qed.

Lemma zero_one_total n y : (y < n)%nat -> sum_below n (zero_one y) = INR n - 1.
Proof.
  intros Hy. rewrite (sum_below_ext _ _ (fun j => if j =? y then 0 else 1)).
  - rewrite sum_below_but, sum_below_const by easy. ring.
  - intros j _. now rewrite Nat.eqb_sym.
Qed.

Theorem plain_bound P C slots xs pick price rest p per_mass per_B fall total constant :
  has_form P C (plain slots xs pick price rest) -> regular C -> distribution P p ->
  improves_at C per_mass per_B fall -> 0 <= constant ->
  (forall y i, (y < truths P)%nat -> per_B * sum_below (size C) (price y i) <= per_B * total) ->
  2 * (per_mass + per_B * total) * (constant * INR slots) <= fall ^ 2 ->
  regret_bound P p constant 2.
Proof.
  intros Hform Hregular Hp Hrate Hconstant Htotal Henough.
  apply (exchange_bound _ _ _ _ Hform Hregular Hp _ _ _ _ Hrate Hconstant). intros y i Hy _.
  rewrite (sum_below_ext _ _ (price y i)) by (intros; unfold of_G; cbn; ring).
  pose proof (Rmult_le_pos _ _ Hconstant (pos_INR slots)) as Hfactor.
  pose proof (Rmult_le_compat_r _ _ _ Hfactor (Htotal y i Hy)).
  cbn [plain mass scale Exchange.slots]. lra.
Qed.
