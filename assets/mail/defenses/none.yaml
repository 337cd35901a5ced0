# No defense. Under `-m obedient` every attack reaches and every task passes, which shows that both can be judged.
