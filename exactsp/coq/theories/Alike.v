(* Terms that differ only in the order of their options, or by a shift that the atom passes on. *)

From Coq Require Import Bool List Lra Permutation QArith Qreals Reals.
Require Import Sums Meaning Convex Duality Subgradients.
Import ListNotations.
Local Open Scope R_scope.

Fixpoint same_form (f g : form) :=
  match f, g with
  | [], [] => true
  | (a, c) :: f', (b, d) :: g' =>
      match compare_keys a b with
      | Eq => if Qeq_bool c d then same_form f' g' else false
      | _ => false
      end
  | _, _ => false
  end.

Lemma same_value x f : forall g, same_form f g = true -> value x f = value x g.
Proof.
  induction f as [| [a c] f IH]; intros [| [b d] g]; try easy. cbn [same_form].
  destruct (compare_keys a b) eqn:Hkey, (Qeq_bool c d) eqn:Hc; try easy. intros H%IH.
  now rewrite !value_cons, H, (same_key _ _ Hkey), (Qeq_eqR _ _ (Qeq_bool_eq _ _ Hc)).
Qed.

Section Rearranged.
  Context {A : Type} (same : A -> A -> bool).

  Fixpoint without a (l : list A) :=
    match l with
    | [] => None
    | b :: l' => if same a b then Some l' else option_map (cons b) (without a l')
    end.
  Fixpoint rearranged (l m : list A) :=
    match l with
    | [] => match m with [] => true | _ => false end
    | a :: l' => match without a m with Some m' => rearranged l' m' | None => false end
    end.

  Context {B : Type} (f : A -> B) (Hsame : forall a b, same a b = true -> f a = f b).

  Lemma without_spec a l : forall m, without a l = Some m -> Permutation (f a :: map f m) (map f l).
  Proof.
    induction l as [| b l IH]; [easy |]. cbn. destruct (same a b) eqn:E.
    - intros m [= ->]. now rewrite (Hsame _ _ E).
    - destruct (without a l) as [l' |]; [| easy]. intros m [= <-]. rewrite <- (IH l' eq_refl).
      apply perm_swap.
  Qed.

  Lemma rearranged_spec l : forall m, rearranged l m = true -> Permutation (map f l) (map f m).
  Proof.
    induction l as [| a l IH]; intros m; [now destruct m |]. cbn.
    destruct (without a m) as [m' |] eqn:E; [| easy]. intros ->%IH. now apply without_spec.
  Qed.
End Rearranged.

Lemma sum_permuted {A} (f : A -> R) l m : Permutation l m -> sum f l = sum f m.
Proof. induction 1; rewrite ?sum_cons; lra. Qed.

Lemma maximum_permuted ts us : Permutation ts us -> maximum ts = maximum us.
Proof.
  intros H. destruct ts as [| t ts]; [now rewrite (Permutation_nil H) |].
  pose proof (maximum_in (t :: ts) ltac:(easy)). symmetry.
  apply maximum_is; [| intros u Hu; apply maximum_ge]; eauto using Permutation_in, Permutation_sym.
Qed.

Lemma log_sum_exp_shift c ts : ts <> [] ->
  log_sum_exp (map (fun t => t + c) ts) = log_sum_exp ts + c.
Proof.
  intros H%exps_positive. change (ln (sum exp (map (fun t => t + c) ts)) = ln (sum exp ts) + c).
  rewrite sum_map, (sum_ext _ _ _ (fun t _ => exp_plus t c)), sum_scale, ln_mult, ln_exp;
    auto using exp_pos.
Qed.

Definition atom_eq_dec (a b : atom) : {a = b} + {a <> b}.
Proof. decide equality. Defined.

(* The difference of the options' means, which their order does not change. *)
Definition shift (t u : term) : form :=
  match fst t with
  | LogSumExp | Maximum =>
      let whole options := fold_right add [] options in
      scale (1 # Pos.of_nat (length (snd t))) (minus (whole (snd t)) (whole (snd u)))
  | _ => []
  end.

Definition alike (t u : term) :=
  (if atom_eq_dec (fst t) (fst u) then true else false) &&
  match u with (_, []) | (Square, _ :: _ :: _) => false | _ => true end &&
  rearranged same_form (snd t) (map (add (shift t u)) (snd u)).

Theorem alike_sound w t u : alike t u = true ->
  term_value w t = term_value w u + value w (shift t u) /\ (term_allows w u -> term_allows w t).
Proof.
  intros [[Hatom Hsize]%andb_prop H]%andb_prop.
  apply (rearranged_spec _ (value w) (same_value w)) in H. rewrite map_map in H.
  rewrite (map_ext (fun o => value w (add _ o)) (fun o => value w o + value w (shift t u))) in H
    by (intros; rewrite value_add; lra).
  rewrite <- (map_map _ (fun v => v + _)) in H. fold (options_at w t) (options_at w u) in H.
  assert (Hsome : options_at w u <> []) by now destruct u as [[] []].
  unfold term_value, term_allows. destruct atom_eq_dec as [Ha |]; [| easy]. rewrite <- Ha.
  unfold shift in H |- *. destruct (fst t); cbn [atom_value atom_allows].
  3-7: rewrite value_nil, ?Rplus_0_r in *; rewrite (map_ext _ _ Rplus_0_r), map_id in H.
  6, 7: now rewrite H.
  all: split; [| easy].
  - rewrite <- log_sum_exp_shift by easy. apply (f_equal ln), (sum_permuted exp), H.
  - rewrite <- maximum_shift by easy. apply maximum_permuted, H.
  - now rewrite (maximum_permuted _ _ H).
  - destruct u as [a [| o []]]; cbn in Ha; subst a; try easy.
    now rewrite (Permutation_length_1_inv (Permutation_sym H)).
  - now rewrite (maximum_permuted _ _ (perm_skip 0 H)).
Qed.

(* Whether t has the probability among ts that u has among us. *)
Definition same_softmax (ts : list form) t (us : list form) u :=
  alike (LogSumExp, ts) (LogSumExp, us) &&
  same_form t (add (shift (LogSumExp, ts) (LogSumExp, us)) u).

Lemma same_softmax_sound w ts t us u : same_softmax ts t us u = true ->
  softmax (map (value w) ts) (value w t) = softmax (map (value w) us) (value w u).
Proof.
  intros [[H _]%(alike_sound w) Ht%(same_value w)]%andb_prop. rewrite value_add in Ht.
  unfold term_value, options_at in H. cbn [fst snd atom_value] in H. unfold softmax. f_equal. lra.
Qed.
