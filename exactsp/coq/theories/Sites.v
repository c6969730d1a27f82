(* A term at some point, whose tops and slopes count as more unknowns. *)

From Coq Require Import Arith List Lra QArith Qreals Reals.
Require Import Sums Meaning Convex Subgradients Facts.
Import ListNotations.
Local Open Scope R_scope.

Record site := { kind : atom; site_options : list form; peak : form; slopes : list form }.

Record describes x (s : site) (ts : list R) := {
  its_options : map (value x) (site_options s) = ts;
  its_peak : value x (peak s) = top (kind s) ts;
  its_slopes : map (value x) (slopes s) = map (slope (kind s) ts) ts;
  its_domain : atom_allows (kind s) ts
}.

Definition variable (i : nat) : form := [(Var i, 1%Q)].
Definition slope_sum (s : site) := fold_right add [] (slopes s).

Lemma value_variable x i : value x (variable i) = x i.
Proof. cbn. lra. Qed.

Lemma value_slope_sum x s ts : describes x s ts -> kind s <> Square -> ts <> [] ->
  value x (slope_sum s) = steepness (kind s) ts.
Proof.
  intros [_ _ H _] ? ?. rewrite <- slopes_total by easy. unfold sum, slope_sum. rewrite <- H. clear.
  induction (slopes s) as [| g l IH]; [easy |]. cbn [fold_right map]. now rewrite value_add, IH.
Qed.

(* In the order in which the kernel lists them. *)
Definition facts_of (s : site) : list fact :=
  let rising := map (pair AtLeast) (slopes s) in
  let below := map (fun o => (AtLeast, minus (peak s) o)) (site_options s) in
  let total_is f := (Equal, minus (slope_sum s) f) in
  match kind s, site_options s, slopes s with
  | _, [], _ => []
  | LogSumExp, _, _ => rising ++ [total_is (number 1)]
  | Maximum, _, _ => rising ++ below ++ [total_is (number 1)]
  | (Exp | NonPositive), _, _ => rising ++ below
  | SquaredHinge, _, _ => rising ++ below ++ [(AtLeast, peak s); total_is (scale 2 (peak s))]
  | Square, o :: _, g :: _ => [(Equal, minus g (scale 2 o))]
  | Square, _, [] => []
  | Zero, o :: _, _ => [(Equal, o)]
  end.

Lemma facts_hold x s ts : describes x s ts -> Forall (holds x) (facts_of s).
Proof.
  intros H. pose proof (value_slope_sum x s ts H) as Hsum.
  destruct H as [Hts Hpeak Hslopes Hdomain].
  unfold facts_of. set (rising := map _ (slopes s)). set (below := map _ (site_options s)).
  assert (Hbelow : Forall (holds x) below).
  { apply Forall_map, Forall_forall. intros o Ho%(in_map (value x)). rewrite Hts in Ho.
    apply (below_top _ _ _ Hdomain) in Ho. unfold holds. cbn [fst snd has]. rewrite value_minus.
    lra. }
  assert (Hrising : kind s <> Square -> ts <> [] -> Forall (holds x) rising).
  { intros. apply Forall_map, (Forall_map (value x) (Rle 0)). rewrite Hslopes.
    apply Forall_map, Forall_forall. intros. now apply slope_nonneg. }
  clearbody rising below. destruct (site_options s) as [| o os]; [now destruct (kind s) |].
  assert (ts <> []) by now subst ts. pose proof (hinge_nonneg ts).
  destruct (kind s); cbn [top steepness] in *; [| | | destruct (slopes s); [easy |] | | |];
    rewrite ?Forall_app; repeat (split || apply Forall_cons || apply Forall_nil); try easy;
    try (now apply Hrising); unfold holds; cbn [fst snd has];
    rewrite ?value_minus, ?value_number, ?value_scale, ?Hsum by easy; try lra; subst ts.
  - injection Hslopes as -> _. lra.
  - now inversion Hdomain.
Qed.

Definition nowhere := Build_site Zero [] [] [].
Definition site_at (sites : list site) k := nth k sites nowhere.

(** * The numbering: each term's top and then its slopes, and after them all the unknowns *)

Definition lifted (offset : nat) : form -> form :=
  map (fun e => match fst e with Var i => (Var (offset + i), snd e) | _ => e end).
Definition size : list term -> nat := fold_right (fun t n => S (length (snd t)) + n)%nat O.

Fixpoint sites_from offset (first : nat) (l : list term) :=
  match l with
  | [] => []
  | (a, options) :: l' =>
      let own := map (lifted offset) options in
      let top :=
        match a, own with
        | Exp, [o] => o
        | (NonPositive | Zero), _ => []
        | _, _ => variable first
        end in
      Build_site a own top (map variable (seq (S first) (length options)))
      :: sites_from offset (S (length options) + first) l'
  end.
Definition sites_of (C : convex) := sites_from (size (terms C)) 0 (terms C).

Definition preceded (l : list R) (x : nat -> R) :=
  fold_right (fun v x i => match i with O => v | S j => x j end) x l.
Definition quantities w (t : term) :=
  top (fst t) (options_at w t) :: map (slope (fst t) (options_at w t)) (options_at w t).
Definition extended (l : list term) w := fold_right (fun t => preceded (quantities w t)) w l.

Lemma preceded_first l x : map (preceded l x) (seq 0 (length l)) = l.
Proof. induction l; [easy |]. cbn [length seq map]. rewrite <- seq_shift, map_map. now f_equal. Qed.

Lemma preceded_later w t x i : preceded (quantities w t) x (S (length (snd t)) + i) = x i.
Proof.
  cbn. generalize (slope (fst t) (options_at w t)). unfold options_at. now induction (snd t).
Qed.

Lemma value_lifted l w f : value (extended l w) (lifted (size l) f) = value w f.
Proof.
  unfold value, lifted. rewrite sum_map. apply sum_ext. intros [[| | i] c] _; try easy.
  cbn [fst snd worth]. f_equal. induction l as [| t l IH]; [easy |].
  cbn [size extended fold_right]. now rewrite <- Nat.add_assoc, preceded_later.
Qed.

Lemma sites_described x w offset l : (forall f, value x (lifted offset f) = value w f) ->
  Forall (term_allows w) l -> forall first k, (forall i, x (first + i)%nat = extended l w i) ->
  let s := site_at (sites_from offset first l) k in let t := nth k l (Zero, []) in
  kind s = fst t /\ describes x s (options_at w t).
Proof.
  intros Hlifted. induction 1 as [| [a options] l Hallowed _ IH]; intros first [| k] Hx;
    [now repeat constructor .. | |]; cbn [site_at sites_from nth].
  - split; [easy |]. split; cbn [kind site_options peak slopes]; [| | | easy].
    + rewrite map_map. now apply map_ext.
    + pose proof (Hx O) as Htop. rewrite Nat.add_0_r, <- value_variable in Htop.
      destruct a; try easy. destruct options as [| o []]; [easy | apply Hlifted | easy].
    + rewrite <- (preceded_first (map (slope _ _) _) (extended l w)).
      replace (length (map _ _)) with (length options)
        by (clear; generalize (slope a (options_at w (a, options))); induction options; cbn; auto).
      rewrite <- (Nat.add_0_r (S first)). generalize (length options) O.
      induction n as [| n IHn]; intros i; [easy |]. cbn [seq map].
      rewrite <- Nat.add_succ_r, IHn, value_variable, Nat.add_succ_comm, Hx. easy.
  - apply IH. intros i. rewrite (Nat.add_comm _ first), <- Nat.add_assoc, Hx.
    apply (preceded_later w (a, options)).
Qed.

Theorem site_described C w k : domain (problem_of C) w ->
  describes (extended (terms C) w) (site_at (sites_of C) k) (options_at w (term_at C k)) /\
  kind (site_at (sites_of C) k) = fst (term_at C k).
Proof. intros H. apply and_comm, sites_described; auto using value_lifted. Qed.
