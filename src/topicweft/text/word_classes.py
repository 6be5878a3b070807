"""Small classes of words that phrases and names treat apart. A language that lacks a class does without it."""

from collections.abc import Iterable

# Function words that tie two nouns into one term, as in "state of emergency". An article may follow some of them.
LINKS = {
    "ca": "de d del dels per a",
    "cy": "y yr",
    "da": "af for",
    "de": "der des für von zur zum",
    "en": "of for on",
    "es": "de del por a al en contra sin para",
    "fr": "de d du des à au aux en sur contre sans",
    "gl": "de do da dos das",
    "it": "di d del dell della dello dei degli delle da a al per",
    "nl": "van voor op der",
    "no": "av for",
    "pl": "o na do w z",
    "pt": "de do da dos das em por a",
    "ro": "de din pentru al",
    "ru": "по о об на в за с для",
    "sv": "av för",
    "uk": "з про на в за для",
}
ARTICLES = {
    "ca": "la l",
    "de": "der die das den",
    "en": "the",
    "es": "la las los el",
    "fr": "la l le les",
    "nl": "de den der het",
}
CONJUNCTIONS = {
    "ca": "i",
    "da": "og",
    "de": "und",
    "en": "and",
    "es": "y e",
    "fr": "et",
    "it": "e",
    "nl": "en",
    "no": "og",
    "pl": "i",
    "pt": "e",
    "ro": "și",
    "ru": "и",
    "sv": "och",
    "uk": "і та",
}
# Forms of the verbs that report speech. They stand beside names so often that the pair would pass for a phrase.
SPEECH = {
    "de": "sagte sagt sagten erklärte erklärt betonte teilte meinte berichtete berichtet schrieb fügte kündigte",
    "en": """said says say saying told tells asked asks added adds announced announces wrote writes reported replied
        explained explains noted warned warns stated claimed argued insisted confirmed tweeted declared according""",
    "es": "dijo dice dicen dijeron dicho afirmó afirma aseguró asegura explicó señaló añadió indicó declaró anunció",
    "fr": "dit disent déclaré déclare affirmé affirme indiqué expliqué explique ajouté annoncé précisé souligné",
    "it": "detto dice dicono disse dichiarato affermato afferma spiegato spiega aggiunto annunciato",
    "nl": "zei zegt zeggen zeiden aldus vertelde vertelt verklaarde meldt meldde",
    "pl": "powiedział powiedziała mówi mówił dodał dodała stwierdził poinformował podkreślił",
    "pt": "disse diz dizem disseram afirmou afirma declarou explicou acrescentou anunciou",
    "ru": "сказал сказала говорит заявил заявила заявили сообщил сообщила сообщает сообщили отметил отметила добавил",
    "sv": "sa sade säger berättar skriver uppger",
}
# Prepositions and the like, which a stop list leaves alone since they are sometimes content.
LOOSE = {"en": "near like unlike including using following regarding versus vs plus inside outside amid"}
# Content words that could be in a text on any subject: those of small talk, of opinion and of the calendar.
VAGUE = {
    "de": """gut gute guten schlecht machen macht gemacht geht gehen kommt kommen sagen wissen weiß denke glaube finde
        einfach wirklich eigentlich natürlich leider bitte danke hallo heute gestern morgen jahr jahre jahren zeit
        leute sache dinge neue neuen große großen erste ersten letzten herr frau montag dienstag mittwoch
        donnerstag freitag samstag sonntag""",
    "en": """like know think thought want need go going make take give come see saw seen look seem feel felt find found
        let put try use used using tell ask mean guess believe hope wish keep thing stuff way lot bit kind sort people
        guy anyone good better best bad worse worst great nice fine well right wrong sure okay ok yes yeah oh lol hi
        hello hey please thanks thank sorry pretty probably simply definitely totally absolutely completely basically
        certainly especially exactly little big new first last next time day week month
        year today yesterday tomorrow tonight back monday tuesday wednesday thursday friday saturday sunday mr mrs ms
        percent million billion im ive dont didnt doesnt cant isnt thats""",
    "es": """bien mal bueno buena mejor peor hacer hace hecho ver decir dar ir creo saber sé quiero queremos cosa cosas
        gente vez veces año años día días hoy ayer mañana gracias hola favor nuevo nueva gran primer primera
        señor señora lunes martes miércoles jueves viernes sábado domingo""",
    "fr": """bien mal bon bonne faire fait voir dire aller pense crois sais veux voulons chose choses gens fois an ans
        année jour jours aujourd'hui hier demain merci bonjour vraiment nouveau nouvelle grand petit premier première
        monsieur madame lundi mardi mercredi jeudi vendredi samedi dimanche""",
    "it": """bene male buono fare fa fatto stato vedere dire andare penso credo so voglio cosa cose gente volta volte
        anno anni giorno giorni oggi ieri domani grazie ciao davvero nuovo nuova grande primo signor lunedì
        martedì mercoledì giovedì venerdì sabato domenica""",
    "nl": """goed goede slecht maken doen gaan gaat komen komt zien weet denk vind ding dingen mensen keer jaar dag
        vandaag gisteren morgen bedankt echt gewoon nieuwe grote eerste maandag dinsdag woensdag donderdag
        vrijdag zaterdag zondag""",
    "pt": """bem mal bom boa melhor fazer faz feito ver dizer dar ir acho sei quero coisa coisas gente vez vezes ano
        anos dia dias hoje ontem amanhã obrigado obrigada novo nova grande primeiro senhor""",
    "ru": """хорошо плохо делать сделать знаю думаю хочу нужно просто вообще конечно раз год года лет день сегодня
        вчера завтра спасибо пожалуйста люди новый первый""",
}
# A phrase that starts or ends with one of these says how many, or asks a favour, and names nothing.
COUNTS = {
    "de": "zwei drei vier fünf sechs sieben acht neun zehn",
    "en": "two three four five six seven eight nine ten please",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez",
    "fr": "deux trois quatre cinq six sept huit dix",
    "it": "due tre quattro cinque sette otto nove dieci",
    "nl": "twee drie vier vijf zes zeven acht negen tien",
    "pt": "dois duas três quatro cinco seis sete oito nove dez",
    "ru": "два две три четыре пять шесть семь восемь девять десять",
}


def words_in(word_class: dict[str, str], languages: Iterable[str]) -> frozenset[str]:
    return frozenset(word for language in languages for word in word_class.get(language, "").split())
