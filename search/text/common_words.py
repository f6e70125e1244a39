"""Short, everyday English words. In capitals, many of them are also abbreviations: IT, US, SOW, CAP."""

from search.text.stopwords import ENGLISH

COMMON = ENGLISH | frozenset(
    """ace act ad add after again age ago aid aim air arc area arm art ask away back bad bag ban bar base basic bat bed
    before best bet bid big bill bit board book boss box bus buy call camp cap car card care cart case cash cast cat
    chat chip city clear close code cold come cool cop core cost crew cup cut dam dart data date day deal dear den dip
    dog done door dot down draw drop dry due each ear early ease east easy eat edge egg else end era even ever every eye
    face fact fair fan far fast fat fee few file find fine fire first fit five fix flag flow fly food form four free
    full fun fund gap gas gate gem get gift give go goal goes gold good got grow ham hand happen happens hard hat head
    heat help hi high hip hit hold home hope hot hour hub ice idea ink jam jet job join just keep key kid kind kit know
    lab lap last late law lead lean leap leave led left leg less let life lift like line link list live load log long
    look lot low mac mad made mail main make man many map mark mat max may mean means meet men might mix mode mop more
    most move much must name near need needs net never new next nice no none nor not note now odd off oh oil ok old once
    one only open opt other out over own pace pack pad page paid pan par part pass past pat path pay peak pen per pet
    pie pin pit plan play plus pod pop port post pot prime put race rag ram ran rap rate raw read real red rest ride
    right rip rise risk role room root row rule run sad safe sale same sap sat save saw say scan sea seat see seed send
    set ship shop show sign sin sip sit site six sky smart son soon sop sort sow spa spin spot star start stay stem step
    still stop sum sun swift tab tag take talk tan tap task tax tea team tell ten term test thing tie time tip today ton
    too tool top toy trip try turn two type unit up use used user van via view wait walk wall want war wave way web week
    well west win wish work works wrap year yes yet zip zone""".split()
)
